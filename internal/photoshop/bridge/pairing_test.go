package bridge_test

import (
	"net"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/easel/easel/internal/fault"
	"github.com/easel/easel/internal/photoshop/bridge"
	"github.com/easel/easel/internal/photoshop/bridge/bridgetest"
)

func TestNothingIsOpenedOrWrittenBeforeSetUp(t *testing.T) {
	state := t.TempDir()
	b := bridge.New(state, bridge.Waits{}, bridge.Hooks{})
	defer b.Close()
	_, err := b.Connect(t.Context())
	fails(t, err, fault.HostNotConnected, "not been set up")
	fails(t, b.Status().Problem, fault.HostNotConnected, "not been set up")
	if files, _ := os.ReadDir(state); len(files) > 0 {
		t.Fatalf("the state has %v", files)
	}
	bridgetest.Pair(t, state, 1)
	if status := b.Status(); strings.Contains(status.Problem.Error(), "not been set up") || b.Port() != 0 {
		t.Fatalf("the status is %+v, with the port %d", status, b.Port())
	}
	must(t, b.Listen())
}

func TestPairKeepsWhatItIsNotToldToChange(t *testing.T) {
	state := t.TempDir()
	pair := func(renew bool, ports ...int) []string {
		code, err := bridge.Pair(state, ports, renew)
		must(t, err)
		return strings.Split(code, "/")
	}
	first, again, moved, renewed := pair(false), pair(false), pair(false, 5000, 6000), pair(true)
	if first[0] != "28470-28477" || len(first[1]) != 26 || again[1] != first[1] || moved[1] != first[1] ||
		renewed[0] != "5000,6000" || renewed[1] == first[1] {
		t.Error("the codes were", first, again, moved, renewed)
	}
	path := filepath.Join(bridge.Folder(state), "pairing")
	if info, err := os.Stat(path); err != nil || runtime.GOOS != "windows" && info.Mode() != 0o600 {
		t.Errorf("the file is not private: %v, %v", info, err)
	}
	must(t, os.WriteFile(path, []byte("5000/"), 0o600))
	fails(t, bridge.New(state, bridge.Waits{}, bridge.Hooks{}).Status().Problem, fault.HostNotConnected, "damaged")
	if repaired := pair(false); len(repaired[1]) != 26 {
		t.Error("a damaged code became", repaired)
	}
}

func TestARunningEaselFollowsRenewalAndRemoval(t *testing.T) {
	e := newEasel(t, bridge.Waits{Dial: time.Millisecond})
	old, _ := e.pair()
	code, err := bridge.Pair(e.state, nil, true)
	must(t, err)
	_, err = e.Connect(t.Context())
	fails(t, err, fault.HostNotConnected, "not connected")
	old.isDropped()

	e.code, e.port = code, e.Port()
	time.Sleep(2 * time.Millisecond)
	renewed, _ := e.pair()
	must(t, bridge.Unpair(e.state))
	must(t, bridge.Unpair(e.state))
	fails(t, e.Listen(), fault.HostNotConnected, "not been set up")
	renewed.isDropped()
	freed, err := net.Listen("tcp4", e.address())
	must(t, err)
	freed.Close()
}

func TestEachEaselTakesAPortUntilNoneIsLeft(t *testing.T) {
	first := newEasel(t, bridge.Waits{})
	if second := listen(t, first.state, first.code, bridge.Waits{}, bridge.Hooks{}); second.port == first.port {
		t.Fatal("both have port", first.port)
	}
	third := bridge.New(first.state, bridge.Waits{}, bridge.Hooks{})
	defer third.Close()
	fails(t, third.Listen(), fault.HostNotConnected, "none of the ports")
	first.Close()
	must(t, third.Listen())
}
