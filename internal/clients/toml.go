package clients

import (
	"bytes"
	"errors"
	"reflect"
	"regexp"
	"strings"

	"github.com/pelletier/go-toml/v2"
)

var tableHeader = regexp.MustCompile(`^\s*\[\[?([\w."' -]+)\]\]?\s*(#.*)?\s*$`)

// editTOML is editJSON for TOML. It takes out the lines of Easel's tables and appends new ones, and then reads the
// result to make sure that nothing else has changed.
func editTOML(text []byte, servers, newline string, change func(old map[string]any) map[string]any) ([]byte, error) {
	others, old, err := splitTOML(text, servers)
	if err != nil {
		return nil, err
	}
	entry := change(old)
	if reflect.DeepEqual(entry, old) {
		return text, nil
	}
	edited := withoutTables(string(text), servers+"."+serverName)
	if entry != nil {
		tables, err := toml.Marshal(map[string]any{servers: map[string]any{serverName: entry}})
		if err != nil {
			return nil, err
		}
		if edited = strings.TrimRight(edited, "\r\n"); edited != "" {
			edited += newline + newline
		}
		edited += strings.ReplaceAll(string(bytes.TrimPrefix(tables, []byte("["+servers+"]\n"))), "\n", newline)
	}
	if othersNow, now, err := splitTOML([]byte(edited), servers); err != nil || !reflect.DeepEqual(othersNow, others) || !reflect.DeepEqual(now, entry) {
		return nil, errors.New("its servers are not written as tables, such as [" + servers + "." + serverName + "]")
	}
	return []byte(edited), nil
}

func splitTOML(text []byte, servers string) (others, entry map[string]any, err error) {
	others = map[string]any{}
	err = toml.Unmarshal(text, &others)
	list, isTable := others[servers].(map[string]any)
	entry, _ = list[serverName].(map[string]any)
	if delete(list, serverName); isTable && len(list) == 0 {
		delete(others, servers)
	}
	return others, entry, err
}

// withoutTables keeps their comments, since the last of them may be about the next table.
func withoutTables(text, name string) string {
	var kept strings.Builder
	inside := false
	for line := range strings.Lines(text) {
		if header := tableHeader.FindStringSubmatch(line); header != nil {
			inside = strings.HasPrefix(strings.NewReplacer(`"`, "", "'", "", " ", "").Replace(header[1])+".", name+".")
		}
		if !inside || strings.HasPrefix(strings.TrimSpace(line), "#") {
			kept.WriteString(line)
		}
	}
	return kept.String()
}
