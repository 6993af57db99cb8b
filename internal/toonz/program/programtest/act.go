package programtest

import (
	"bytes"
	"fmt"
	"image"
	"image/color"
	"image/draw"
	"image/png"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/image/tiff"

	"github.com/easel/easel/internal/toonz/intact"
	"github.com/easel/easel/internal/toonz/level"
	"github.com/easel/easel/internal/toonz/scene"
	"github.com/easel/easel/internal/toonz/tnz"
)

// Shade is the colour that a stand-in fills a frame or drawing with.
func Shade(number int) color.NRGBA { return color.NRGBA{uint8(20 * number), 90, 200, 255} }

type options map[string][]string

// parse keeps the arguments that belong to no option under "".
func parse(args []string) options {
	o := options{}
	for len(args) > 0 {
		name, count := args[0], 1
		if !strings.HasPrefix(name, "-") {
			o[""], args = append(o[""], name), args[1:]
			continue
		}
		if name == "-range" {
			count = 2
		}
		o[name], args = args[1:1+count], args[1+count:]
	}
	return o
}

func (o options) number(name string, index, fallback int) int {
	if o[name] == nil {
		return fallback
	}
	n, err := strconv.Atoi(o[name][index])
	must(err)
	return n
}

func composer(args []string) int {
	const sceneFailure, failedFrames = 254, 255
	o := parse(args)
	fmt.Println("varName:TOONZROOT TOONZROOT not set...")
	if !filepath.IsAbs(o[""][0]) {
		return hang()
	}
	if _, err := os.Stat(filepath.Join(o["-TOONZROOT"][0], "sandbox", "sandbox_otprj.xml")); err != nil {
		fmt.Fprintln(os.Stderr, "Couldn't find the project")
		return sceneFailure
	}
	text, err := os.ReadFile(o[""][0])
	if err != nil {
		return sceneFailure
	}
	doc, err := tnz.Parse(text, 64)
	must(err)
	s, err := scene.Read(doc, 64)
	must(err)
	displayless := runtime.GOOS == "linux" && os.Getenv("DISPLAY") == ""
	if displayless && slices.ContainsFunc(s.Levels, func(l *scene.Level) bool { return l.Shown && l.Kind == level.Vector }) {
		panic("no display for vectors")
	}
	from, to := max(o.number("-range", 0, 1), 1), min(o.number("-range", 1, s.Frames), s.Frames)
	step, shrink := o.number("-step", 0, s.Output.Step), o.number("-shrink", 0, s.Output.Shrink)
	if from > to {
		return hang()
	}
	if s.Output.Stretch > 0 {
		to = from - 1 + int(float64(to-from+1)*s.Output.Stretch)
	}
	var numbers []int
	for number := from; number <= to; number += step {
		numbers = append(numbers, number)
	}
	slices.Reverse(numbers) // Threads finish in any order.
	size := image.Pt(s.Camera.Width+shrink-1, s.Camera.Height+shrink-1).Div(shrink)
	output := o["-o"][0]
	stem, status := filepath.Join(filepath.Dir(output), level.Stem(filepath.Base(output))), 0
	must(os.MkdirAll(filepath.Dir(output), 0o700))
	for i, number := range numbers {
		paths := []string{fmt.Sprintf("%s.%04d%s", stem, number, filepath.Ext(output))}
		if s.Output.Stereoscopic {
			paths = []string{stem + "_l" + paths[0][len(stem):], stem + "_r" + paths[0][len(stem):]}
		}
		if slices.ContainsFunc(paths, func(path string) bool { return !produce(path, size, number, i) }) {
			fmt.Println(stem+fmt.Sprintf(".%04d", number)+filepath.Ext(output), "failed")
			status = failedFrames
		} else {
			fmt.Println(strings.Join(paths, " and "), "computed")
		}
	}
	return status
}

// converter makes PNGs of a Toonz raster level.
func converter(args []string) int {
	o := parse(args)
	source, output := o[""][0], o[""][1]
	data, err := os.ReadFile(source)
	if err != nil {
		fmt.Println(filepath.Base(source), "level doesn't exist.")
		return 1
	}
	drawings, err := intact.Drawings(bytes.NewReader(data), int64(len(data)), source)
	must(err)
	stem := strings.TrimSuffix(output, ".png")
	if existing, _ := filepath.Glob(stem + "*.png"); existing != nil {
		prompt(output)
	}
	from, to := o.number("-range", 0, 0), o.number("-range", 1, 9999)
	if from <= drawings[len(drawings)-1].Number {
		drawings = slices.DeleteFunc(drawings, func(d level.Drawing) bool { return d.Number < from || d.Number > to })
	}
	for i, drawing := range drawings {
		if !produce(stem+drawing.String()+".png", image.Pt(60, 40), drawing.Number, i) {
			fmt.Printf("Frame %d: conversion failed!\n", drawing.Number)
		}
	}
	fmt.Println("\nConversion terminated!")
	return 0
}

func prompt(path string) {
	fmt.Printf("\nFile %s already exists:\n", filepath.Base(path))
	for {
		fmt.Print("do you want to replace it? [Y/N] ")
		_, _ = os.Stdin.Read(make([]byte, 1)) // The end of the input is no answer, so it asks again.
	}
}

// produce writes a picture, unless a mishap intervenes, and reports whether the program would claim success.
func produce(path string, size image.Point, number, index int) bool {
	mishap := None
	if index == 1 {
		mishap = planned()
	}
	switch mishap {
	case Unwritten:
		return true
	case Fails:
		return false
	case WrongSize:
		size.X++
	case Crashes:
		fmt.Fprintln(os.Stderr, "Segmentation fault")
		os.Exit(139)
	case Dialog:
		fmt.Fprintln(os.Stderr, "This plugin does not support propagateSizeHints()")
		hang()
	case Stalls:
		hang()
	case Prompts:
		prompt(path)
	case Babbles:
		for {
			fmt.Print(strings.Repeat("again\n", 1000))
		}
	}
	m := image.NewNRGBA(image.Rectangle{Max: size})
	draw.Draw(m, m.Rect, image.NewUniform(Shade(number)), image.Point{}, draw.Src)
	var file bytes.Buffer
	if filepath.Ext(path) == ".tif" {
		must(tiff.Encode(&file, m, nil))
	} else {
		must(png.Encode(&file, m))
	}
	if mishap == Truncated {
		file.Truncate(file.Len() * 2 / 3)
	}
	return os.WriteFile(path, file.Bytes(), 0o600) == nil
}
