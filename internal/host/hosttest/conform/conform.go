// Package conform runs the conformance suite under go test.
package conform

import (
	"encoding/json"
	"testing"

	"github.com/easel/easel/internal/app/apptest"
	"github.com/easel/easel/internal/host/hosttest"
)

// Run makes a subtest of each case that the host must pass.
func Run(t *testing.T, easel *apptest.Easel, host hosttest.Host) {
	for _, c := range host.Cases() {
		t.Run(c.Name, func(t *testing.T) { c.Run(Client{easel}, t) })
	}
}

// Client is a hosttest.Client.
type Client struct{ Easel *apptest.Easel }

// Workspace implements hosttest.Client.
func (c Client) Workspace() string { return c.Easel.Path("") }

// Call implements hosttest.Client.
func (c Client) Call(tool string, args []byte) (result []byte, images [][]byte, err error) {
	answer, err := c.Easel.Try(tool, string(args))
	if err != nil {
		return nil, nil, err
	}
	for _, image := range answer.Images {
		images = append(images, image.Data)
	}
	result, err = json.Marshal(answer.JSON)
	return result, images, err
}
