package job

import (
	"context"
	"errors"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"github.com/easel/easel/internal/fault"
)

func sleepFor(d time.Duration) func(context.Context) (any, error) {
	return func(ctx context.Context) (any, error) {
		select {
		case <-time.After(d):
			return "slept", nil
		case <-ctx.Done():
			// Rolling back takes a moment, which callers must wait for.
			time.Sleep(time.Second)
			return nil, ctx.Err()
		}
	}
}

var patient = Options{Name: "sleep", Patience: 40 * time.Second}

func TestQuickWorkIsNoJob(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var r Runner
		result, j, err := r.Run(t.Context(), patient, sleepFor(39*time.Second))
		if result != "slept" || j != nil || err != nil || len(r.List()) != 0 {
			t.Fatal(result, j, err, r.List())
		}
	})
}

func TestSlowWorkOutlivesItsCall(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var r Runner
		ctx, cancel := context.WithCancel(t.Context())
		start := time.Now()
		_, j, _ := r.Run(ctx, patient, sleepFor(time.Hour))
		cancel()
		if waited := time.Since(start); waited != 40*time.Second || j.Status().State != Running {
			t.Fatal(waited, j.Status())
		}
		found, err := r.Find(j.ID)
		if err != nil {
			t.Fatal(err)
		}
		found.Wait(t.Context())
		if status := found.Status(); status.State != Done || status.Result != "slept" {
			t.Fatal(status)
		}
	})
}

func TestCancellingWaitsForTheWorkToStop(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var r Runner
		ctx, cancel := context.WithTimeout(t.Context(), 5*time.Second)
		defer cancel()
		start := time.Now()
		if _, _, err := r.Run(ctx, patient, sleepFor(time.Hour)); fault.CodeOf(err) != fault.Cancelled || time.Since(start) != 6*time.Second {
			t.Fatal(err, time.Since(start))
		}
	})
}

func TestCloseCancelsEveryJobAndRefusesMore(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var r Runner
		for range 3 {
			_, _, _ = r.Run(t.Context(), patient, sleepFor(time.Hour))
		}
		r.Close()
		for _, j := range r.List() {
			if state := j.Status().State; state != Cancelled {
				t.Error(j.ID, state)
			}
		}
		if _, _, err := r.Run(t.Context(), patient, sleepFor(0)); len(r.List()) != 3 || fault.CodeOf(err) != fault.Cancelled {
			t.Fatal(r.List(), err)
		}
	})
}

func TestOnlyFinishedJobsAreForgotten(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var r Runner
		defer r.Close()
		_, long, _ := r.Run(t.Context(), patient, sleepFor(1000*time.Hour))
		_, first, _ := r.Run(t.Context(), patient, sleepFor(time.Minute))
		for range 2 * keptJobs {
			_, _, _ = r.Run(t.Context(), patient, sleepFor(time.Minute))
		}
		_, err := r.Find(first.ID)
		if len(r.List()) != keptJobs || r.List()[0] != long || fault.CodeOf(err) != fault.JobNotFound {
			t.Fatal(len(r.List()), err)
		}
	})
}

func TestFailuresAndPanicsAreErrors(t *testing.T) {
	var r Runner
	if _, _, err := r.Run(t.Context(), Options{}, func(context.Context) (any, error) { panic("broken") }); fault.CodeOf(err) != fault.Internal {
		t.Error(err)
	}
	want := errors.New("failed")
	if _, _, err := r.Run(t.Context(), Options{}, func(context.Context) (any, error) { return nil, want }); !errors.Is(err, want) {
		t.Error(err)
	}
}

func TestPartsNestAndNeverFall(t *testing.T) { synctest.Test(t, partsNest) }

func partsNest(t *testing.T) {
	var r Runner
	var heard []float64
	watch := func(p Progress) { heard = append(heard, p.Percent) }
	_, _, err := r.Run(t.Context(), Options{Watch: watch}, func(ctx context.Context) (any, error) {
		for i := range 2 {
			half := Part(ctx, i, 2, "half")
			for range 2 {
				for k := range 5 {
					Part(half, k, 5, "tenth")
				}
			}
		}
		return nil, nil
	})
	if want := []float64{10, 20, 30, 40, 50, 60, 70, 80, 90}; err != nil || !slices.Equal(heard, want) {
		t.Fatal(heard, err)
	}
}

func TestOnlySlowWorkAnnouncesItsStart(t *testing.T) {
	for takes, want := range map[time.Duration][]Progress{time.Millisecond: nil, time.Second: {{0, "whole"}}} {
		synctest.Test(t, func(t *testing.T) {
			var heard []Progress
			_, _, err := new(Runner).Run(t.Context(), Options{Watch: func(p Progress) { heard = append(heard, p) }}, func(ctx context.Context) (any, error) {
				Part(ctx, 0, 1, "whole")
				time.Sleep(takes)
				return nil, nil
			})
			if time.Sleep(time.Minute); err != nil || !slices.Equal(heard, want) {
				t.Errorf("work of %v gave %v, %v", takes, heard, err)
			}
		})
	}
}
