package schema_test

import (
	"bytes"
	"math/rand"
	"reflect"
	"testing"
	"testing/quick"
	"unsafe"

	"github.com/millrace-bench/millrace/topology/schema"
)

type Inner struct {
	Small int8
	Ratio float32
}

type tuple struct {
	Name string `json:"name"`
	Inner
	Count int64
	Flags [2]bool
	Size  uint16
	Items []struct {
		Text  string
		Score float64
	}
}

func valueOf(t testing.TB, at *tuple) schema.Value {
	described, err := schema.OfTuple[tuple]()
	if err != nil {
		t.Fatal(err)
	}
	return described.At(unsafe.Pointer(at))
}

func TestFieldsAreNamedByTagAndEmbeddedOnesStandInLine(t *testing.T) {
	if got, want := valueOf(t, nil).Type.Names(), []string{"name", "Small", "Ratio", "Count", "Flags", "Size", "Items"}; !reflect.DeepEqual(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestATupleReadsBackAsItWasWritten(t *testing.T) {
	var got tuple // reused, as a batch's tuples are
	err := quick.Check(func(want tuple) bool {
		if len(want.Items) == 0 {
			want.Items = nil
		}
		r := schema.NewReader(valueOf(t, &want).Append(nil))
		r.Read(valueOf(t, &got))
		return r.Err() == nil && r.Len() == 0 && reflect.DeepEqual(got, want)
	}, &quick.Config{Rand: rand.New(rand.NewSource(1))})
	if err != nil {
		t.Error(err)
	}
}

func FuzzWhatIsReadIsWrittenTheSameAgain(f *testing.F) {
	f.Add(valueOf(f, &tuple{Name: "mill", Count: -7}).Append(nil))
	f.Add([]byte{0xff, 0xff, 0xff, 0xff, 0xff, 0x7f})
	f.Fuzz(func(t *testing.T, data []byte) {
		var first, second tuple
		r := schema.NewReader(data)
		r.Read(valueOf(t, &first))
		written := valueOf(t, &first).Append(nil)
		r = schema.NewReader(written)
		if r.Read(valueOf(t, &second)); r.Err() != nil || !bytes.Equal(valueOf(t, &second).Append(nil), written) {
			t.Errorf("%x reads as %+v and then as %+v", data, first, second)
		}
	})
}
