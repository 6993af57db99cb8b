package icc

import (
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/easel/easel/internal/testenv"
)

func systemProfile(t testing.TB, name string) *Profile {
	t.Helper()
	origin := map[string]string{".": "icc-profiles-free", "colord": "colord-data", "ghostscript": "libgs-common"}[filepath.Dir(name)]
	data, err := os.ReadFile(testenv.File(t, filepath.Join("/usr/share/color/icc", name), origin))
	if err != nil {
		t.Fatal(err)
	}
	return parse(t, data)
}

// noise starts with the corners of the space.
func noise(space Space, count int) [][]float32 {
	random := rand.New(rand.NewPCG(1, 2))
	color := make([][]float32, space.channels())
	for c := range color {
		for i := range count {
			if i < 1<<len(color) {
				color[c] = append(color[c], float32(i>>c&1))
			} else {
				color[c] = append(color[c], random.Float32())
			}
		}
	}
	return color
}

// checkWithLittleCMS compares a conversion of noise with that of transicc, to a quarter of an 8-bit step.
func checkWithLittleCMS(t *testing.T, from, to *Profile) {
	t.Helper()
	const count = 1500
	command := exec.Command(testenv.Program(t, "transicc"), "-n", "-c0", "-t1", "-b", "-i", "from.icc", "-o", "to.icc")
	command.Dir = t.TempDir()
	for name, p := range map[string]*Profile{"from.icc": from, "to.icc": to} {
		if err := os.WriteFile(filepath.Join(command.Dir, name), p.Bytes(), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	src, got, full := noise(from.Space(), count), noise(to.Space(), count), float32(255)
	if from.Space() == CMYK {
		full = 100
	}
	var input strings.Builder
	for i := range count {
		for _, plane := range src {
			fmt.Fprintf(&input, "%f\n", plane[i]*full)
		}
	}
	command.Stdin = strings.NewReader(input.String())
	output, err := command.Output()
	if err != nil {
		t.Fatalf("%s: %v", command, err)
	}
	transform(t, from, to).Convert(got, src)
	answers, worst := strings.NewReader(string(output)), 0.0
	for i := range count {
		for _, plane := range got {
			var want float64
			if _, err := fmt.Fscan(answers, &want); err != nil {
				t.Fatalf("reading pixel %d from transicc: %v", i, err)
			}
			worst = max(worst, math.Abs(float64(plane[i])-clamp(want/255))*255)
		}
	}
	t.Logf("differs from Little CMS by up to %.3f of 255", worst)
	if !(worst <= 0.25) {
		t.Fail()
	}
}

func TestSystemProfilesAgreeWithLittleCMS(t *testing.T) {
	for _, name := range []string{
		"compatibleWithAdobeRGB1998.icc", "LStar-RGB.icc", "CineonLog_M.icc", "Gray.icc", "Gray-CIE_L.icc",
		"colord/AdobeRGB1998.icc", "colord/ProPhotoRGB.icc", "colord/ECI-RGBv2.icc", "colord/Rec709.icc", "colord/SwappedRedAndGreen.icc",
		"ghostscript/rommrgb.icc", "ghostscript/scrgb.icc", "ghostscript/esrgb.icc", "ghostscript/sgray.icc", "ghostscript/ps_gray.icc",
		"ghostscript/default_cmyk.icc",
	} {
		t.Run("from "+name, func(t *testing.T) { checkWithLittleCMS(t, systemProfile(t, name), SRGB()) })
	}
	for _, name := range []string{"colord/AdobeRGB1998.icc", "colord/ProPhotoRGB.icc", "LStar-RGB.icc", "Gray.icc", "Gray-CIE_L.icc", "ghostscript/sgray.icc"} {
		t.Run("to "+name, func(t *testing.T) { checkWithLittleCMS(t, SRGB(), systemProfile(t, name)) })
	}
}

func TestMadeProfilesAgreeWithLittleCMS(t *testing.T) {
	for name, data := range madeProfiles() {
		p := parse(t, data)
		t.Run("from "+name, func(t *testing.T) { checkWithLittleCMS(t, p, SRGB()) })
		if p.firstTag("B2A0", "B2A1", "rTRC") != "" {
			t.Run("to "+name, func(t *testing.T) { checkWithLittleCMS(t, SRGB(), p) })
		}
	}
}

func TestWrittenProfilesAgreeWithLittleCMS(t *testing.T) {
	t.Run("primaries", func(t *testing.T) { checkWithLittleCMS(t, displayP3(t, 1.8), SRGB()) })
	t.Run("grey as RGB", func(t *testing.T) {
		p, err := systemProfile(t, "Gray-CIE_L.icc").AsRGB()
		if err != nil {
			t.Fatal(err)
		}
		checkWithLittleCMS(t, p, SRGB())
	})
}

func TestIsSRGBGoesByTheNumbers(t *testing.T) {
	for name, want := range map[string]bool{
		"sRGB.icc": true, "colord/sRGB.icc": true, "ghostscript/srgb.icc": true, "ghostscript/default_gray.icc": true,
		"colord/Rec709.icc": false, "colord/SwappedRedAndGreen.icc": false, "colord/PAL-RGB.icc": false,
		"ghostscript/scrgb.icc": false, "ghostscript/sgray.icc": false, "ghostscript/default_cmyk.icc": false,
	} {
		if got := systemProfile(t, name).IsSRGB(); got != want {
			t.Errorf("%s: IsSRGB is %t", name, got)
		}
	}
}

func TestDescription(t *testing.T) {
	for name, want := range map[string]string{"colord/ProPhotoRGB.icc": "ProPhoto RGB", "ghostscript/default_cmyk.icc": "Artifex CMYK SWOP Profile"} {
		if got := systemProfile(t, name).Description(); got != want {
			t.Errorf("%s is described as %q, want %q", name, got, want)
		}
	}
}
