package bridge

import (
	"errors"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func TestWhatTravelsWithAJob(t *testing.T) {
	t.Chdir(t.TempDir())
	err := os.MkdirAll("books/old", 0o755)
	for _, name := range []string{"books/a", "books/.hidden", "books/old/b", "roads.shp", "roads.dbf", "large"} {
		err = errors.Join(err, os.WriteFile(name, []byte("x"), 0o600))
	}
	if err := errors.Join(err, os.Truncate("large", maxShipped+1)); err != nil {
		t.Fatal(err)
	}
	whole, _ := filepath.Abs("roads.dbf")
	var log strings.Builder
	cargo := map[string]string{}
	shipped, err := ship(map[string]string{"a": "books/", "b": "roads.shp", "c": whole, "big.path": "large", "e": "-", "f": "missing"}, cargo, &log)
	if want := (map[string]string{"books/": "files/0/books", "roads.shp": "files/0/roads.shp", whole: "files/0/roads.dbf"}); err != nil || !maps.Equal(shipped, want) {
		t.Errorf("shipped %v (%v), want %v", shipped, err, want)
	}
	if got, want := slices.Sorted(maps.Keys(cargo)), []string{"files/0/books/a", "files/0/roads.dbf", "files/0/roads.shp"}; !slices.Equal(got, want) {
		t.Errorf("the job holds %v, want %v", got, want)
	}
	if !strings.Contains(log.String(), "big.path is over 64 MiB") {
		t.Errorf("the log is %q", &log)
	}
}
