package plugin

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// protocol changes with every change that a running older plug-in would misread.
const protocol = 1

// OwnerVariable is set for a GIMP that is to end with the link from Endpoint.Own. Its value becomes Endpoint.Owner.
const OwnerVariable = "EASEL_OWNED_GIMP"

// Endpoint is where the plug-in of one GIMP listens, or did until it ended.
type Endpoint struct {
	// Run is pdb.Info's.
	Run      string `json:"-"`
	Owner    string `json:"owner"`
	Protocol int    `json:"protocol"`
	Network  string `json:"network"`
	Address  string `json:"address"`
	Token    string `json:"token"`
	Proof    string `json:"proof"`

	file    string
	started time.Time
}

// Endpoints lists what the plug-in has announced in the profiles, oldest first.
func Endpoints(profiles ...string) []Endpoint {
	var endpoints []Endpoint
	for _, profile := range profiles {
		folder := filepath.Join(profile, "easel")
		files, _ := os.ReadDir(folder) // There is none until the plug-in has run.
		for _, file := range files {
			run, isEndpoint := strings.CutSuffix(file.Name(), ".json")
			info, err := file.Info()
			if !isEndpoint || err != nil {
				continue
			}
			e := Endpoint{Run: run, file: filepath.Join(folder, file.Name()), started: info.ModTime()}
			if text, err := os.ReadFile(e.file); err == nil && json.Unmarshal(text, &e) == nil {
				endpoints = append(endpoints, e)
			}
		}
	}
	slices.SortFunc(endpoints, func(a, b Endpoint) int { return a.started.Compare(b.started) })
	return endpoints
}

// Forget removes the traces of a GIMP that has ended. It kills its plug-ins, so they cannot do that themselves.
func (e Endpoint) Forget() {
	_ = os.Remove(e.file)
	_ = os.Remove(strings.TrimSuffix(e.file, ".json") + ".sock")
}
