package pdb_test

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"strconv"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/easel/easel/internal/config"
	"github.com/easel/easel/internal/fault"
	"github.com/easel/easel/internal/gimp/launch"
	"github.com/easel/easel/internal/gimp/pdb"
)

func soon(t testing.TB, wait time.Duration) context.Context {
	ctx, cancel := context.WithTimeout(t.Context(), wait)
	t.Cleanup(cancel)
	return ctx
}

func TestOneChannelAtATimeHasTransactions(t *testing.T) {
	onBoth(t, func(g *bench) {
		other := g.gimp.Dial(g)
		overlapping := begin(g, g.channel)
		g.tx.End()
		_, err := other.Begin(soon(g, 100*time.Millisecond))
		g.equal("while one is open", fault.CodeOf(err), fault.Timeout)
		// A channel is closed if GIMP takes a second to confirm that it has given up.
		if other.Closed() {
			other = g.gimp.Dial(g)
		}
		var b pdb.Batch
		version := b.Call("gimp-version")
		g.equal("reading meanwhile", other.Run(g.Context(), &b), nil)
		g.equal("version", version.Text(), other.Info().Version)
		overlapping.End()
		begin(g, other)
	})
}

const increments = 100

// count adds to the number in a layer's name, in two round trips each time. Any overlap would lose an increment.
func count(ctx context.Context, channel pdb.Channel, layer pdb.ID) error {
	for range increments {
		tx, err := channel.Begin(ctx)
		if err != nil {
			return err
		}
		var read, write pdb.Batch
		before := read.Call("gimp-item-get-name", layer)
		if err := tx.Run(ctx, &read); err != nil {
			return err
		}
		number, _ := strconv.Atoi(before.Text())
		write.Call("gimp-item-set-name", layer, strconv.Itoa(number+1))
		after := write.Call("gimp-item-get-name", layer)
		if err := tx.Run(ctx, &write); err != nil || after.Text() != strconv.Itoa(number+1) {
			return fmt.Errorf("after %d came %q (%w)", number, after.Text(), err)
		}
		tx.End()
	}
	return nil
}

// countAsChild makes this program the second process of the test below.
func countAsChild(profile, server, layer string) error {
	channel, err := launch.New("", config.GIMP{Profile: profile, ScriptFu: server}).Running(context.Background())
	if err != nil {
		return err
	}
	id, _ := strconv.Atoi(layer)
	return count(context.Background(), channel, pdb.ID(id))
}

func TestTwoProcessesInterleave(t *testing.T) {
	onBoth(t, func(g *bench) {
		_, layer := g.document()
		g.tx.End()
		settings := config.Settings{State: g.TempDir()}
		g.gimp.Configure(&settings)
		var children errgroup.Group
		for range 2 {
			children.Go(func() error {
				output, err := exec.CommandContext(g.Context(), os.Args[0], "count", settings.GIMP.Profile, settings.GIMP.ScriptFu, fmt.Sprint(layer)).CombinedOutput()
				if err != nil {
					return fmt.Errorf("%w: %s", err, output)
				}
				return nil
			})
		}
		g.equal("the processes' error", children.Wait(), nil)
		g.tx = begin(g, g.channel)
		g.equal("count", g.call("gimp-item-get-name", layer).Text(), strconv.Itoa(2*increments))
	})
}

func TestDeferredCallsRunOnlyIfTheTransactionIsAbandoned(t *testing.T) {
	onBoth(t, func(g *bench) {
		_, layer := g.document()
		var ended, abandoned pdb.Batch
		ended.Defer("gimp-layer-set-opacity", layer, 1)
		g.run(&ended)
		g.tx.End()

		g.tx = begin(g, g.channel)
		abandoned.Defer("gimp-layer-set-opacity", layer, 2)
		abandoned.Settle()
		abandoned.Defer("gimp-item-set-name", layer, abandoned.Call("gimp-item-get-name", layer))
		abandoned.Defer("gimp-item-set-name", 987654, "fails")
		abandoned.Defer("gimp-item-set-name", layer, "deferred later, so run sooner")
		abandoned.Call("gimp-item-set-name", layer, "half done")
		g.run(&abandoned)
		g.channel.Close()

		g.tx = begin(g, g.gimp.Dial(g))
		g.equal("name", g.call("gimp-item-get-name", layer).Text(), "first")
		g.equal("opacity", g.call("gimp-layer-get-opacity", layer).Float(), 100.0)
	})
}

// slowBatch takes far longer than any test waits, and numbers the layer as it goes.
func slowBatch(layer pdb.ID) (b *pdb.Batch, renames []pdb.Ref) {
	b = &pdb.Batch{}
	for i := range 20_000 {
		b.Call("gimp-drawable-invert", layer, false)
		renames = append(renames, b.Call("gimp-item-set-name", layer, strconv.Itoa(i)))
	}
	return b, renames
}

func TestNothingIsAppliedAfterACancelledBatchReturns(t *testing.T) {
	onBoth(t, func(g *bench) {
		_, layer := g.document()
		b, renames := slowBatch(layer)
		g.equal("code", fault.CodeOf(g.tx.Run(soon(g, 600*time.Millisecond), b)), fault.Timeout)
		want := "first"
		for i := 0; i < len(renames) && renames[i].OK(); i++ {
			want = strconv.Itoa(i)
		}
		time.Sleep(100 * time.Millisecond)
		g.equal("the last rename that was reported", g.call("gimp-item-get-name", layer).Text(), want)
	})
}

// This one is last, so that no other test has to start GIMP again.
func TestGIMPKilledMidCall(t *testing.T) {
	onBoth(t, func(g *bench) {
		_, layer := g.document()
		idle := g.gimp.Dial(g)
		b, _ := slowBatch(layer)
		var killing errgroup.Group
		killing.Go(func() error {
			time.Sleep(300 * time.Millisecond)
			g.gimp.Kill()
			return nil
		})
		g.equal("code", fault.CodeOf(g.tx.Run(g.Context(), b)), fault.HostLost)
		_ = killing.Wait()
		_, err := idle.Begin(g.Context())
		g.equal("on a channel that was idle", fault.CodeOf(err), fault.HostLost)
		g.equal("closed", []bool{g.channel.Closed(), idle.Closed()}, []bool{true, true})
	})
}

func BenchmarkSetOpacity(b *testing.B) {
	for _, kind := range bothChannels {
		b.Run(string(kind), func(b *testing.B) {
			g := newBench(b, kind)
			_, layer := g.document()
			for b.Loop() {
				g.tx.End()
				g.tx, _ = g.channel.Begin(b.Context())
				g.call("gimp-layer-set-opacity", layer, 50)
			}
			g.tx.End()
		})
	}
}

// BenchmarkTree makes as many calls as reading the tree of 200 layers takes.
func BenchmarkTree(b *testing.B) {
	for _, kind := range bothChannels {
		b.Run(string(kind), func(b *testing.B) {
			g := newBench(b, kind)
			_, layer := g.document()
			for b.Loop() {
				var batch pdb.Batch
				for range 200 * 4 {
					for _, getter := range []string{"item-get-name", "layer-get-opacity", "drawable-get-offsets", "layer-get-mode"} {
						batch.Call("gimp-"+getter, layer)
					}
				}
				g.run(&batch)
			}
		})
	}
}
