package config

import (
	"fmt"
	"strings"

	"github.com/magiconair/properties"
	"github.com/spf13/viper"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// propertiesFile is viper's decoder for Java properties. It hands the parser
// one entry at a time, because the parser keeps no line numbers.
type propertiesFile struct {
	name   string
	config *Config
}

func (f propertiesFile) Decoder(string) (viper.Decoder, error) { return f, nil }

func (f propertiesFile) Decode(data []byte, values map[string]any) error {
	data, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	if err != nil {
		return err
	}
	loader := properties.Loader{Encoding: properties.UTF8, DisableExpansion: true}
	lines := strings.Split(strings.ReplaceAll(string(data), "\r\n", "\n"), "\n")
	for i := 0; i < len(lines); i++ {
		where := fmt.Sprintf("%s:%d", f.name, i+1)
		first := i
		for !isComment(lines[first]) && continues(lines[i]) && i+1 < len(lines) {
			i++
		}
		entry, err := loader.LoadBytes([]byte(strings.Join(lines[first:i+1], "\n") + "\n"))
		if err != nil {
			f.config.fail(fmt.Errorf(`%s: the line has a broken escape, want KEY=VALUE with \\ for a backslash`, where))
			continue
		}
		for key, value := range entry.Map() {
			values[canonical(key)] = value
			f.config.origins[canonical(key)] = origin{key: key, where: where}
		}
	}
	return nil
}

func isComment(line string) bool {
	line = strings.TrimSpace(line)
	return strings.HasPrefix(line, "#") || strings.HasPrefix(line, "!")
}

// continues reports whether line ends in a backslash that is not itself escaped.
func continues(line string) bool {
	return (len(line)-len(strings.TrimRight(line, `\`)))%2 == 1
}
