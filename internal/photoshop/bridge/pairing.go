package bridge

import (
	"crypto/rand"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/easel/easel/internal/config"
	"github.com/easel/easel/internal/fault"
	"github.com/easel/easel/internal/statefile"
)

// pairing is what Easel and the plug-in both know. Its text, the pairing code, is PORTS/SECRET.
type pairing struct {
	ports  config.Ports
	secret string
}

func (p pairing) code() string { return p.ports.String() + "/" + p.secret }

// Folder is the private place, within the state folder, of the pairing code and the plug-in's package.
func Folder(state string) string { return filepath.Join(state, "photoshop") }

func pairingPath(state string) string { return filepath.Join(Folder(state), "pairing") }

func readPairing(state string) (pairing, error) {
	data, err := os.ReadFile(pairingPath(state))
	if errors.Is(err, fs.ErrNotExist) {
		return pairing{}, fault.New(fault.HostNotConnected, "Photoshop has not been set up for Easel").
			WithHint("Ask the user to run easel install photoshop, and to enter the code that it prints in Photoshop's Easel panel.")
	} else if err != nil {
		return pairing{}, err
	}
	list, secret, _ := strings.Cut(strings.TrimSpace(string(data)), "/")
	ports, err := config.ParsePorts(list)
	if whole, _ := regexp.MatchString(`^[A-Z2-7]{26}$`, secret); err != nil || !whole {
		return pairing{}, fault.New(fault.HostNotConnected, "the pairing code in %s is damaged", pairingPath(state)).
			WithHint("Ask the user to run easel install photoshop, and to enter the new code in Photoshop's Easel panel.")
	}
	return pairing{ports, secret}, nil
}

// Pair switches the bridge on and returns the code for the plug-in's panel. It keeps the secret unless told to renew
// it, and the ports unless it is given some.
func Pair(state string, ports config.Ports, renew bool) (code string, err error) {
	p, err := readPairing(state)
	if fault.CodeOf(err) == fault.HostNotConnected {
		renew = true
		p.ports, err = config.ParsePorts(config.DefaultPorts)
	}
	if err != nil {
		return "", err
	}
	if renew {
		p.secret = rand.Text()[:26] // 130 bits
	}
	if ports != nil {
		p.ports = ports
	}
	if err := os.MkdirAll(Folder(state), 0o700); err != nil {
		return "", err
	}
	return p.code(), statefile.ReplaceUnlocked(pairingPath(state), []byte(p.code()+"\n"))
}

// Unpair switches the bridge off. A running Easel closes its port when it next looks for Photoshop.
func Unpair(state string) error {
	if err := os.Remove(pairingPath(state)); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}
