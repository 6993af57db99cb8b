package program

import (
	"context"
	"fmt"
	"image"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/easel/easel/internal/fault"
	"github.com/easel/easel/internal/host"
	"github.com/easel/easel/internal/job"
	"github.com/easel/easel/internal/proc"
)

// Movie is an MP4 to make.
type Movie struct {
	// Frames are PNG files of one size, which are moved away.
	Frames []Frame
	Size   image.Point
	FPS    float64
	// Matte shows where the frames are transparent.
	Matte host.Color
	Clips []Clip
}

// Clip is a sound and its place in a movie. Times are in seconds.
type Clip struct {
	Path string
	// Start is when the file's beginning would be heard, which may be before the movie's.
	Start float64
	// CutHead and CutTail are left out of the file.
	CutHead, CutTail float64
	Volume           float64
}

// EncodedSize is the frames' size with odd sides rounded up, since players need even ones.
func (m Movie) EncodedSize() image.Point { return m.Size.Add(image.Pt(m.Size.X%2, m.Size.Y%2)) }

// Encode makes a movie, reads it back, and returns its path on the stage.
func (s *Stage) Encode(ctx context.Context, m Movie) (string, error) {
	ffmpeg, err := s.programs.Find(FFmpeg)
	if err != nil {
		return "", err
	}
	dir, err := s.Folder()
	for i := 0; i < len(m.Frames) && err == nil; i++ {
		err = os.Rename(m.Frames[i].Path, filepath.Join(dir, strconv.Itoa(i+1)+".png"))
	}
	if err != nil {
		return "", err
	}
	run := func(args []string, hear listener) error {
		return s.run(ctx, proc.Command{Path: ffmpeg, Dir: dir, Args: append(strings.Fields("-nostdin -v error"), args...)}, 1, hear)
	}
	encoded := 0
	err = run(m.arguments(), func(line string) (bool, error) {
		text, isCount := strings.CutPrefix(line, "frame=")
		if count, _ := strconv.Atoi(text); isCount && count > encoded {
			encoded = count
			job.Part(ctx, count, len(m.Frames), "Encoding the movie")
			return true, nil
		}
		return false, nil
	})
	if err != nil {
		return "", err
	}

	// This format lists the stream's size, and then each packet on a line.
	var size image.Point
	packets := 0
	err = run(strings.Fields("-i movie.mp4 -map 0:v -c copy -f framecrc -"), func(line string) (bool, error) {
		_, _ = fmt.Sscanf(line, "#dimensions 0: %dx%d", &size.X, &size.Y) // Other lines leave it alone.
		if strings.HasPrefix(line, "0,") {
			packets++
		}
		return true, nil
	})
	if err == nil && (packets != len(m.Frames) || size != m.EncodedSize()) {
		err = fault.New(fault.InvalidOutput, "ffmpeg wrote %d frames of %v, not %d of %v", packets, size, len(m.Frames), m.EncodedSize())
	}
	return filepath.Join(dir, "movie.mp4"), err
}

func (m Movie) arguments() []string {
	args := []string{"-progress", "pipe:1", "-framerate", decimal(m.FPS), "-i", "%d.png"}
	size, matte := m.EncodedSize(), m.Matte
	graph := fmt.Sprintf("[0]format=rgba,pad=%d:%d:color=black@0,split[under][over];[under]lutrgb=r=%d:g=%d:b=%d:a=255[matte];"+
		"[matte][over]overlay=format=rgb,scale=out_color_matrix=bt709:flags=accurate_rnd+full_chroma_int,format=yuv420p[picture]",
		size.X, size.Y, matte[0], matte[1], matte[2])
	output := strings.Fields("-map [picture] -c:v libx264 -crf 16 -colorspace bt709 -color_primaries bt709 -color_trc iec61966-2-1 -movflags +faststart")
	if m.Clips != nil {
		for _, clip := range m.Clips {
			// A playlist under a sound's name must not lead to other files, or to the network.
			args = append(args, "-protocol_whitelist", "file", "-format_whitelist", "wav,aiff,mp3,ogg,flac,mov,aac", "-i", "file:"+clip.Path)
		}
		graph += m.mix()
		output = append(output, "-map", "[sound]", "-c:a", "aac", "-b:a", "192k")
	}
	return append(append(append(args, "-filter_complex", graph), output...), "movie.mp4")
}

// mix is the part of the filter graph that adds the clips up, to exactly the picture's length.
func (m Movie) mix() string {
	var graph, labels strings.Builder
	for i, clip := range m.Clips {
		fmt.Fprintf(&graph, ";[%d:a:0]aformat=sample_fmts=fltp:sample_rates=48000:channel_layouts=stereo,", i+1)
		if clip.CutTail > 0 {
			// Backwards, the tail can be cut without knowing the length.
			fmt.Fprintf(&graph, "areverse,asetpts=N/SR/TB,atrim=start=%s,areverse,", decimal(clip.CutTail))
		}
		head := max(clip.CutHead, -clip.Start)
		// The padding keeps a clip that ends before the movie starts from being an empty stream.
		fmt.Fprintf(&graph, "asetpts=N/SR/TB,apad,atrim=start=%s,asetpts=N/SR/TB,volume=%s,adelay=%.0fS:all=1[clip%d]",
			decimal(head), decimal(clip.Volume), (clip.Start+head)*48000, i)
		fmt.Fprintf(&labels, "[clip%d]", i)
	}
	return fmt.Sprintf("%s;%samix=inputs=%d:normalize=0,atrim=end=%s[sound]", &graph, &labels, len(m.Clips), decimal(float64(len(m.Frames))/m.FPS))
}

func decimal(value float64) string { return strconv.FormatFloat(value, 'f', -1, 64) }
