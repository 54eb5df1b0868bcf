package machineoutlier

import (
	"strconv"
	"strings"

	"github.com/millrace-bench/millrace/config"
	"github.com/millrace-bench/millrace/formatter"
)

func init() {
	formatter.RegisterFor(config.Part{Name: "MachineMetadataFormatter", Summary: "machine-outlier's alerts, as `\"10.0.0.7\",15.2,4000,\"true\",0.95,94.1`"}, appendAlert)
}

// appendAlert doubles a quotation mark in the id, as CSV has it.
func appendAlert(text []byte, a *Alert) []byte {
	text = formatter.AppendText(append(text, '"'), strings.ReplaceAll(a.ID, `"`, `""`))
	text = formatter.AppendFloat(append(text, `",`...), a.Total, 64)
	text = strconv.AppendInt(append(text, ','), a.Timestamp, 10)
	text = strconv.AppendBool(append(text, `,"`...), a.IsAbnormal)
	text = formatter.AppendFloat(append(text, `",`...), a.CPU, 64)
	return formatter.AppendFloat(append(text, ','), a.Memory, 64)
}
