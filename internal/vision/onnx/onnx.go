// Package onnx runs models with ONNX Runtime, whose library it loads at run time, without cgo.
package onnx

import (
	"runtime"
	"strconv"
	"unsafe"

	"github.com/easel/easel/internal/fault"
)

// apiVersion is that of ONNX Runtime 1.17. Later ones only add to its table of functions.
const apiVersion = 17

// Places in that table, which is struct OrtApi in onnxruntime_c_api.h.
const (
	getErrorMessage                = 2
	createEnv                      = 3
	disableTelemetryEvents         = 6
	createSession                  = 7
	run                            = 9
	createSessionOptions           = 10
	disableMemPattern              = 17
	disableCPUMemArena             = 19
	setIntraOpNumThreads           = 24
	sessionGetInputCount           = 30
	sessionGetOutputCount          = 31
	sessionGetInputTypeInfo        = 33
	sessionGetInputName            = 36
	sessionGetOutputName           = 37
	createTensorAsOrtValue         = 48
	getTensorMutableData           = 51
	castTypeInfoToTensorInfo       = 55
	getTensorElementType           = 60
	getDimensionsCount             = 61
	getDimensions                  = 62
	getTensorTypeAndShape          = 65
	allocatorFree                  = 76
	getAllocatorWithDefaultOptions = 78
	releaseStatus                  = 93
	releaseSession                 = 95
	releaseValue                   = 96
	releaseTypeInfo                = 98
	releaseTensorTypeAndShapeInfo  = 99
	releaseSessionOptions          = 100
	appendExecutionProviderCUDA    = 204
	createCUDAProviderOptions      = 205
	updateCUDAProviderOptions      = 206
	releaseCUDAProviderOptions     = 208
)

// handle is one of the library's objects.
type handle uintptr

// Runtime is the loaded library, which stays for the life of the process.
type Runtime struct {
	api            *[releaseCUDAProviderOptions + 1]uintptr
	env, allocator handle
}

// Load loads the library with its telemetry off. On Linux and macOS, ORT_DISABLE_TELEMETRY=1 must be in the
// process's environment too.
func Load(path string) (*Runtime, error) {
	if err := Supported(); err != nil {
		return nil, err
	}
	getBase, err := symbol(path, "OrtGetApiBase")
	if err != nil {
		return nil, fault.New(fault.ModelUnavailable, "%s cannot be loaded as ONNX Runtime: %w", path, err).
			WithHint("Ask the user to run easel models pull onnxruntime, or to correct the setting onnxruntime.")
	}
	base := function[func() *struct{ getAPI, getVersion uintptr }](getBase)()
	r := &Runtime{api: function[func(uint32) *[releaseCUDAProviderOptions + 1]uintptr](base.getAPI)(apiVersion)}
	if r.api == nil {
		return nil, fault.New(fault.ModelUnavailable, "%s is ONNX Runtime %s, and 1.%d is the least", path, function[func() string](base.getVersion)(), apiVersion).
			WithHint("Ask the user to run: easel models pull onnxruntime.")
	}
	// Failures come back as errors, so the log need not repeat them.
	const onlyFatal = 4
	c := calls{r: r}
	c.do(createEnv, onlyFatal, "easel", &r.env)
	c.do(disableTelemetryEvents, r.env)
	if c.do(getAllocatorWithDefaultOptions, &r.allocator); c.err != nil {
		return nil, c.err
	}
	return r, nil
}

// calls makes calls that answer with a status, until one fails.
type calls struct {
	r   *Runtime
	err error
}

func (c *calls) do(place int, args ...any) {
	if c.err != nil {
		return
	}
	if status := function[func(...any) handle](c.r.api[place])(args...); status != 0 {
		c.err = fault.New(fault.ProgramFailed, "%s", function[func(handle) string](c.r.api[getErrorMessage])(status))
		c.r.release(releaseStatus, &status)
	}
}

// release takes an address, so that it can be deferred before the object is made.
func (r *Runtime) release(place int, h *handle) {
	if *h != 0 {
		function[func(handle)](r.api[place])(*h)
		*h = 0
	}
}

// cStrings returns an array of C strings.
func cStrings(texts ...string) (array []*byte) {
	for _, text := range texts {
		array = append(array, unsafe.StringData(text+"\x00"))
	}
	return array
}

// Open loads a model to run on the CPU or, if gpuMB is above zero, with CUDA in that much memory. Close it.
func (r *Runtime) Open(path string, gpuMB int) (*Session, error) {
	var options, cuda handle
	defer r.release(releaseSessionOptions, &options)
	defer r.release(releaseCUDAProviderOptions, &cuda)
	c := calls{r: r}
	c.do(createSessionOptions, &options)
	// The library would count all the machine's cores, even in a container, and keep a run's peak memory for good.
	c.do(setIntraOpNumThreads, options, runtime.GOMAXPROCS(0))
	c.do(disableCPUMemArena, options)
	c.do(disableMemPattern, options)
	if gpuMB > 0 {
		c.do(createCUDAProviderOptions, &cuda)
		c.do(updateCUDAProviderOptions, cuda, cStrings("gpu_mem_limit", "arena_extend_strategy", "cudnn_conv_algo_search"),
			cStrings(strconv.Itoa(gpuMB<<20), "kSameAsRequested", "HEURISTIC"), 3)
		c.do(appendExecutionProviderCUDA, options, cuda)
	}
	s := &Session{r: r, inputs: map[string][]int64{}}
	c.do(createSession, r.env, nativePath(path), options, &s.session)
	for i, name := range s.names(&c, sessionGetInputCount, sessionGetInputName) {
		var info, tensor handle
		c.do(sessionGetInputTypeInfo, s.session, i, &info)
		c.do(castTypeInfoToTensorInfo, info, &tensor)
		if s.inputs[name] = nil; tensor != 0 {
			s.inputs[name] = c.shape(tensor)
		}
		r.release(releaseTypeInfo, &info)
	}
	if s.outputs = s.names(&c, sessionGetOutputCount, sessionGetOutputName); c.err != nil {
		s.Close()
		return nil, c.err
	}
	return s, nil
}

func (c *calls) shape(info handle) []int64 {
	var rank int
	c.do(getDimensionsCount, info, &rank)
	shape := make([]int64, rank)
	c.do(getDimensions, info, shape, rank)
	return shape
}
