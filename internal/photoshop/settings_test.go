package photoshop_test

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/easel/easel/internal/pixel/blend"
)

// The double cannot render these, so the conformance suite proves nothing of them. What Photoshop is sent can be checked.

// terse prints a descriptor without the names of its classes, units and enumerations.
func terse(descriptor any) string {
	noise := regexp.MustCompile(`_(obj|enum|ref|unit):\$?\w+ ?|_value:|map|presetKind:map\[[^\]]*\] ?`)
	return strings.ReplaceAll(noise.ReplaceAllString(fmt.Sprint(descriptor), ""), " ]", "]")
}

func TestAdjustmentsReachPhotoshopWithTheirValues(t *testing.T) {
	t.Parallel()
	const stops = "[location:0 midpoint:50 opacity:[100]] [location:4096 midpoint:50 opacity:[100]]"
	s := newStudio(t)
	s.usersDocument()
	for settings, want := range map[string]string{
		`"curves","channel":"blue","points":[[255,250],[0,10],[90.4,120]]`:          "curves [adjustment:[[channel:[blue] curve:[[horizontal:0 vertical:10] [horizontal:90 vertical:120] [horizontal:255 vertical:250]]]]]",
		`"levels","channel":"green","input_black":5,"gamma":2,"output_white":99`:    "levels [adjustment:[[channel:[grain] gamma:2 input:[5 255] output:[0 99]]]]",
		`"brightness_contrast","brightness":-150,"contrast":100`:                    "brightnessContrast [brightness:-150 center:100 useLegacy:false]",
		`"exposure","exposure":1.5,"offset":-0.25,"gamma":0.5`:                      "exposure [exposure:1.5 gammaCorrection:0.5 offset:-0.25]",
		`"hue_saturation","hue":-60,"saturation":20,"lightness":-7,"colorize":true`: "hueSaturation [adjustment:[[hue:300 lightness:-7 saturation:20]] colorize:true]",
		`"hue_saturation","hues":"cyans","hue":8`: "hueSaturation [adjustment:[[hue:0 lightness:0 saturation:0] " +
			"[beginRamp:135 beginSustain:165 endRamp:225 endSustain:195 hue:8 lightness:0 localRange:4 saturation:0]] colorize:false]",
		`"vibrance","vibrance":-3,"saturation":4`:                "vibrance [saturation:4 vibrance:-3]",
		`"color_balance","shadows":[1,2,3],"highlights":[7,8,9]`: "colorBalance [highlightLevels:[7 8 9] midtoneLevels:[0 0 0] preserveLuminosity:true shadowLevels:[1 2 3]]",
		`"desaturate"`:                       "hueSaturation [adjustment:[[hue:0 lightness:0 saturation:-100]] colorize:false]",
		`"desaturate","method":"luminosity"`: "channelMixer [gray:[blue:[11] constant:[0] grain:[59] red:[30]] monochromatic:true]",
		`"threshold","threshold":90`:         "threshold [level:90]",
		`"posterize","steps":7`:              "posterize [levels:7]",
		`"gradient_map","colors":["blue","red"]`: "gradientMap [gradient:[colors:[[color:[blue:255 grain:0 red:0] location:0 midpoint:50 type:[userStop]] " +
			"[color:[blue:0 grain:0 red:255] location:4096 midpoint:50 type:[userStop]]] gradientForm:[customStops] interfaceIconFrameDimmed:0 name:Easel transparency:[" + stops + "]]]",
	} {
		s.script(`adjust {"layer":"root","kind":` + settings + `}`)
		made := s.front().Layers[0]
		equal(t, settings, made.Kind+" "+terse(made.Adjustment), want)
	}
}

func TestFiltersAndResamplingReachPhotoshopWithTheirValues(t *testing.T) {
	t.Parallel()
	s := newStudio(t)
	for call, want := range map[string]string{
		`filter {"kind":"sharpen","radius":1.5,"amount":200,"threshold":25}`: "[{filter unsharpMask [args:[200 1.5 25]]}]",
		`filter {"kind":"minimum","radius":2.6}`:                             "[{filter minimum [preserveShape:[squareness] radius:[3]]}]",
		`filter {"kind":"gaussian_blur","radius":0.1}`:                       "[{filter gaussianBlur [radius:[0.1]]}]",
		`document_resize {"width":20,"height":60}`:                           "[{resampling [matrix:[0.5 0 0 2 0 0]]}]",
		`layer_transform {"scale":1.5}`:                                      "[{resampling [matrix:[1.5 0 0 1.5 0 0]]}]",
		`photoshop_camera_raw {"exposure":0.5,"contrast":1,"highlights":2,"shadows":3,"whites":4,"blacks":5,"temperature":6,"texture":7,` +
			`"clarity":8,"dehaze":9,"vibrance":10,"saturation":11,"sharpen":12,"noise":13,"color_noise":14}`: "[{filter Adobe Camera Raw Filter [$Bk12:5 $CNR:14 " +
			"$Cl12:8 $Cr12:1 $CrTx:7 $Dhze:9 $Ex12:0.5 $Hi12:2 $LNR:13 $Sh12:3 $Temp:6 $Vibr:10 $WBal:[customEnum] $Wh12:4 saturation:11 sharpen:12]}]",
	} {
		s.startAfresh()
		s.unrendered()
		s.script(call)
		var sent []struct {
			What     string
			Settings map[string]any
		}
		s.user(&sent, "unrendered", "")
		equal(t, call, terse(sent), want)
	}
}

func TestEveryBlendModeReachesPhotoshop(t *testing.T) {
	t.Parallel()
	s := newStudio(t)
	s.usersDocument()
	s.script(`layer_add {"kind":"group"}`)
	for _, mode := range blend.Modes {
		equal(t, "the mode read back", s.script(fmt.Sprintf(`layer_update {"blend":%q}`, mode)).JSON["blend"], any(string(mode)))
		want := strings.NewReplacer("_", "", "subtract", "blendsubtraction", "divide", "blenddivide").Replace(string(mode))
		equal(t, "the mode in Photoshop", strings.ToLower(s.front().Layers[0].Blend), want)
	}
}
