package storm

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"go.yaml.in/yaml/v3"
)

// nimbus is a cluster's master that takes connections.
type nimbus struct {
	address string
	options []string // by which Storm's client finds it, and logs in
}

// stormYAML is what this process needs of the user's storm.yaml. Storm's client reads all of it.
type stormYAML struct {
	Seeds   []string `yaml:"nimbus.seeds"`
	Port    int      `yaml:"nimbus.thrift.port"`
	TLSPort int      `yaml:"nimbus.thrift.tls.port"`
	UseTLS  bool     `yaml:"nimbus.thrift.client.use.tls"`
}

const (
	usualPort = 6627
	dialLimit = 10 * time.Second // for all seeds together
)

// findNimbus returns the Nimbus at address, or if that is empty the first of the user's seeds that is up.
func findNimbus(ctx context.Context, address string) (*nimbus, error) {
	n, known, file := &nimbus{}, stormYAML{Port: usualPort}, findStormYAML()
	if file != "" {
		if err := known.read(file); err != nil {
			return nil, fmt.Errorf("reading %s: %w", file, err)
		}
		n.options = append(n.options, "-Dstorm.conf.file="+file)
	}
	portKey, port := "nimbus.thrift.port", strconv.Itoa(known.Port)
	if known.UseTLS {
		portKey, port = "nimbus.thrift.tls.port", strconv.Itoa(known.TLSPort)
	}
	switch {
	case address != "":
		host, err := splitAddress(address, &port)
		if err != nil {
			return nil, err
		}
		known.Seeds = []string{host}
		n.options = append(n.options, fmt.Sprintf("-Dstorm.options=nimbus.seeds=[%q],%s=%s", host, portKey, port))
	case file == "":
		return nil, errors.New("there is no --cluster, and no storm.yaml in ~/.storm, $STORM_CONF_DIR or $STORM_HOME/conf to name Storm's Nimbus")
	case len(known.Seeds) == 0:
		known.Seeds = []string{"localhost"} // Storm's default
	}
	return n, n.dial(ctx, known.Seeds, port)
}

// read takes a key at a time, since Storm lets a later line replace an earlier one.
func (s *stormYAML) read(file string) error {
	text, err := os.ReadFile(file)
	if err != nil {
		return err
	}
	var document yaml.Node
	if err := yaml.Unmarshal(text, &document); err != nil || len(document.Content) == 0 {
		return err
	}
	for pair := range slices.Chunk(document.Content[0].Content, 2) {
		if err := (&yaml.Node{Kind: document.Content[0].Kind, Content: pair}).Decode(s); err != nil {
			return err
		}
	}
	return nil
}

// findStormYAML looks where Storm's own command does.
func findStormYAML() string {
	home, _ := os.UserHomeDir() // it is empty if there is none
	for _, place := range [][2]string{{home, ".storm"}, {os.Getenv("STORM_CONF_DIR"), ""}, {os.Getenv(toolchain.Home), "conf"}} {
		file, err := filepath.Abs(filepath.Join(place[0], place[1], "storm.yaml"))
		if _, missing := os.Stat(file); place[0] != "" && err == nil && missing == nil {
			return file
		}
	}
	return ""
}

// splitAddress returns the host of HOST[:PORT], and sets port if there is one.
func splitAddress(address string, port *string) (string, error) {
	host, named, err := net.SplitHostPort(address)
	if err != nil {
		host, named = strings.Trim(address, "[]"), *port
	}
	number, err := strconv.ParseUint(named, 10, 16)
	isName := host != "" && !strings.ContainsAny(host, `:/,="\%+ `)
	if err != nil || number == 0 || !isName && net.ParseIP(host) == nil {
		return "", fmt.Errorf("--cluster is %q, want the HOST or HOST:PORT of Storm's Nimbus", address)
	}
	*port = strconv.FormatUint(number, 10)
	return host, nil
}

// dial names the cause if the cluster is down, which Storm's client does not.
func (n *nimbus) dial(ctx context.Context, seeds []string, port string) (faults error) {
	dialer := net.Dialer{Timeout: dialLimit / time.Duration(len(seeds))}
	for _, seed := range seeds {
		n.address = net.JoinHostPort(seed, port)
		conn, err := dialer.DialContext(ctx, "tcp", n.address)
		if err == nil {
			return conn.Close()
		}
		faults = errors.Join(faults, fmt.Errorf("Storm's Nimbus at %s cannot be reached: %w", n.address, err)) //nolint:staticcheck // a name
	}
	return faults
}
