package canvas_test

import (
	"testing"

	"github.com/easel/easel/internal/app/apptest"
	"github.com/easel/easel/internal/host/hosttest"
	"github.com/easel/easel/internal/host/hosttest/conform"
)

func TestConformance(t *testing.T) {
	conform.Run(t, apptest.New(t), hosttest.Host{Name: "canvas"})
}
