package parser_test

import (
	"strings"
	"testing"

	"github.com/millrace-bench/millrace/record"
	"github.com/millrace-bench/millrace/testkit"
)

// edit is a change to a good line, and a part of the error that it brings, if any.
type edit struct{ old, new, fault string }

// checkFormat wants the line to give the record, also after it is written again, and after each edit that has no fault.
func checkFormat[R comparable](t *testing.T, name, line string, want R, edits ...edit) {
	t.Helper()
	for _, e := range append(edits, edit{}) {
		edited := strings.Replace(line, e.old, e.new, 1)
		got, err := testkit.Parse[R](t, name, edited)
		if e.fault == "" && (err != nil || got[0] != want) || e.fault != "" && (err == nil || !strings.Contains(err.Error(), e.fault)) {
			t.Errorf("%s gives %+v, %v, want the error %q or else %+v", edited, got, err, e.fault, want)
		}
	}
}

func TestMailLines(t *testing.T) {
	const line = `{"is_spam": false, "id": 12, "message": "a\r\nb", "spam": true, "isSpam": "false"}`
	mail := record.Mail{ID: "12", Message: "a\r\nb"}
	checkFormat(t, "JsonEmailParser", line, record.LabelledMail{Mail: mail, IsSpam: true},
		edit{"12", `"12"`, ""}, edit{"12", "1e2", "id is"}, edit{"12", "[]", "id is"}, edit{`"id"`, `"ID"`, "lacks id"},
		edit{`"a\r\nb"`, "5", "message is"}, edit{line, `{"id": 1, "message": "", "isSpam": "true"}`, "no label"}, edit{"}", "", "cut short"})
	checkFormat(t, "JsonEmailParser", `{"id": "12", "message": "a\r\nb"}`, mail)
}

func TestCallLines(t *testing.T) {
	const line = "a,b,1970-01-02T01:00:00.7509+01:00,90,true"
	checkFormat(t, "VoipParser", line, record.Call{Caller: "a", Callee: "b", Timestamp: 86_400_750, Duration: 90, Established: true},
		edit{line, "x,y,z,a; b ;1970-01-02T00:00:00.75;90;TRUE", ""}, edit{"+01:00", "+0100", ""}, edit{",true", "", "4 fields"},
		edit{"02T01", "01T00", "the time"}, edit{"T", " ", "the time"}, edit{"90", "2147483648", "the duration"}, edit{"90", "-1", "the duration"},
		edit{"true", "1", "established"}, edit{"b", " ", "empty"})
}

func TestFixLines(t *testing.T) {
	fix := record.Fix{VehicleID: "v7", Timestamp: 86_401_000, Lat: 53.35, Lon: -6.269}
	checkFormat(t, "DublinBusTraceParser", "86401000999,747,0,null,,,,,-6.269,53.35,,,v7,,", fix, edit{"864", "+864", "the time"}, edit{"747,0", "747,N", "the bearing"})
	fix.Speed = -3
	checkFormat(t, "BeijingTaxiTraceParser", "1,v7,1970-01-02T00:00:01,53.35,-6.269,-3.9,0", fix,
		edit{",53.35", ", 5.335e1\t", ""}, edit{":01", ":01.0", "the time"}, edit{"1970", "1969", "the time"}, edit{"53.35", "90.1", "the latitude"},
		edit{"-6.269", "NaN", "the longitude"}, edit{"-3.9", "1e4", "the speed"}, edit{"v7", " ", "the vehicle"}, edit{",0", "", "6 fields"})
}

func TestRoadEventLines(t *testing.T) {
	report := record.RoadEvent{Timestamp: 9000, VID: 2147483647, Speed: 100, XWay: 6, Lane: 4, Dir: 1, Seg: 99, Pos: 527999, QID: -2147483648, Day: -1}
	checkFormat(t, "LinearRoadParser", "0,9,2147483647,100,6,4,1,99,527999,-2147483648,-1,-1,-1,-1,-1", report,
		edit{",9,", ", +009\t,", ""}, edit{"0,", "1,", "type is 1"}, edit{"647", "648", "vid is"}, edit{"100", "101", "spd is 101"},
		edit{",6,", ",-6,", "xway is -6"}, edit{"527999", "528000", "pos is"}, edit{",-1", "", "14 fields"}, edit{",-1", ",-1,", "16 fields"}, edit{",-1", ",-", "s_init is"})
	query := record.RoadEvent{Type: record.BalanceQuery, Timestamp: 9000, VID: 7, Speed: 500, XWay: -1, Lane: -1, Dir: -1, Seg: -1, Pos: -1, QID: 3, Day: -1}
	checkFormat(t, "LinearRoadParser", "2,9,7,500,-1,-1,-1,-1,-1,3,-1,-1,-1,-1,-1", query, edit{",9,", ",-9,", "time is -9"},
		edit{"3,-1,-1,-1,-1,-1", "3,-1,-1,-1,-1,-1,", "16 fields"}, edit{"3,-1,-1,-1,-1,-1", "3,-1,-1,-1,-1,18446744073709551616", "day is"})
}
