package record

// Mail is an e-mail's text, headers and markup included.
type Mail struct {
	ID      string `json:"id"`
	Message string `json:"message"`
}

// LabelledMail is a mail that is known to be spam or not.
type LabelledMail struct {
	Mail
	IsSpam bool `json:"is_spam"`
}
