package record

// AdSession says how often a user was shown an advertisement in one setting, and clicked it.
type AdSession struct {
	Clicks      int64 `json:"clicks"`
	Impressions int64 `json:"impressions"`
	AdPlacement
}

// AdPlacement is an advertisement as it was shown: for which query, where and to whom.
type AdPlacement struct {
	DisplayURL    string `json:"displayUrl"`
	AdID          int64  `json:"adId"`
	AdvertiserID  int64  `json:"advertiserId"`
	Depth         int64  `json:"depth"` // the advertisements on the page
	Position      int64  `json:"position"`
	QueryID       int64  `json:"queryId"`
	KeywordID     int64  `json:"keywordId"`
	TitleID       int64  `json:"titleId"`
	DescriptionID int64  `json:"descriptionId"`
	UserID        int64  `json:"userId"`
}
