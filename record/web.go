package record

// LogEntry is one request in a web server's access log.
type LogEntry struct {
	IP        string `json:"ip"` // an address or a host name, as written
	Timestamp Time   `json:"timestamp"`
	Request   string `json:"request"`
	Response  int64  `json:"response"` // the HTTP status
	ByteSize  int64  `json:"byteSize"`
}

// PageView is a client's visit to a page of a web site.
type PageView struct {
	IP        string `json:"ip"`
	URL       string `json:"url"`
	ClientKey string `json:"clientKey"`
}
