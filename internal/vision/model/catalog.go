// Package model knows the vision models and their runtime: where they come from, and where they are on this machine.
package model

import (
	"github.com/easel/easel/internal/vision/worker/protocol"
)

// Package is something that can be pulled.
type Package struct {
	Name, Purpose, License string
	// Home is where its makers publish it and its licence.
	Home   string
	Serves []protocol.Kind
	// MB is about how much there is to download, in float32.
	MB int

	repository, revision string
	files                []string
}

// The names of a model's files, as its publisher has them.
const (
	Graph      = "model.onnx"
	Encoder    = "vision_encoder.onnx"
	Decoder    = "prompt_encoder_mask_decoder.onnx"
	Vocabulary = "vocab.json"
	Merges     = "merges.txt"
	// Weights ends the name of a file that holds the weights of the graph beside it.
	Weights = "_data"
)

// RuntimeName names the package that every model needs.
const RuntimeName = "onnxruntime"

const runtimeVersion = "1.31.1"

// Catalog lists the runtime, then the models.
func Catalog() []Package {
	return []Package{
		{
			Name: RuntimeName, Purpose: "runs the models on the CPU", MB: 25,
			License: "MIT", Home: "https://github.com/microsoft/onnxruntime",
		},
		{
			Name: "clipseg", Purpose: "finds things by words", Serves: []protocol.Kind{protocol.Words}, MB: 545,
			License: "Apache-2.0", Home: "https://huggingface.co/CIDAS/clipseg-rd64-refined",
			repository: "Xenova/clipseg-rd64-refined", revision: "924dc94f85f58739f353f94258b33bc47eae4862",
			files: []string{Vocabulary, Merges, "onnx/" + Graph},
		},
		{
			Name: "sam2", Purpose: "finds things by points and boxes", Serves: []protocol.Kind{protocol.Points, protocol.Box}, MB: 155,
			License: "Apache-2.0", Home: "https://github.com/facebookresearch/sam2",
			repository: "onnx-community/sam2.1-hiera-tiny-ONNX", revision: "814a066640debee5a91e70aa401fb8e17e030503",
			files: []string{"onnx/" + Encoder, "onnx/" + Encoder + Weights, "onnx/" + Decoder, "onnx/" + Decoder + Weights},
		},
		{
			Name: "birefnet", Purpose: "finds the subject unprompted", Serves: []protocol.Kind{protocol.Subject}, MB: 224,
			License: "MIT", Home: "https://github.com/ZhengPeng7/BiRefNet",
			repository: "onnx-community/BiRefNet_lite-ONNX", revision: "de15b22ba131738a16dff04aab8bdf8dc32e3ac1",
			files: []string{"onnx/" + Graph},
		},
	}
}

type wheel struct{ folder, platform, sha256 string }

// wheels are Microsoft's own packages for Python, which hold the plain library too. There is none for Intel Macs.
var wheels = map[string]wheel{
	"linux/amd64": {"eb/27/c6a823bac55b2977bea2027c3ec9393a2c1002cb9a09eb40354563e02730", "manylinux_2_28_x86_64",
		"1f3dea47f2f0e5117c2404cea7d21fd253ae7836a3bf167a501cdfbb2600d536"},
	"linux/arm64": {"ba/e4/1ed1a7a5f4702d899091fa2b976d377995250c307326ec8dc9ae6378aa13", "manylinux_2_28_aarch64",
		"0b9a492176886992e0e875f06bc0367e333f5fff11711a2d642e18b02f3009cc"},
	"darwin/arm64": {"0e/f7/cecc0efeeea83bff2f7789ae1b80f27fa0f0210d6d9d66d1f0031a6b5e47", "macosx_14_0_arm64",
		"96dd2564b10ea7153ad9c207e7cd8e5917cb3ba521e0e0a62ac03486fdc8d56c"},
	"windows/amd64": {"45/b2/793b4051d8dc6acb379ead9b72050f0ffa283ca49a6904add2e218b83e2e", "win_amd64",
		"ae8a9a351efda685cc59a66226cdefaa37a126c1d66872ca23a2de9425326130"},
	"windows/arm64": {"ed/72/09d635ab4b6137d8ac63d4911a37dad8b1ef15a77d20b65d7ed40fdca012", "win_arm64",
		"fe8b9ac1ae8e894e12c47ee82e4f6dfc1835768133687257866469fda80d0bf1"},
}
