package record

// Visit is a visit to a site, for which a page must be chosen.
type Visit struct {
	EventID string `json:"event_id"`
	Round   int64  `json:"round"` // from 1
}

// Reward is what an action has earned, such as a page's click rate.
type Reward struct {
	Action string `json:"action"`
	Reward int    `json:"reward"` // from 0 to MaxReward
}

// MaxReward is the highest reward.
const MaxReward = 1_000_000
