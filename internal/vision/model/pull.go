package model

import (
	"archive/zip"
	"cmp"
	"context"
	"errors"
	"io"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/easel/easel/internal/fault"
	"github.com/easel/easel/internal/scratch"
)

// Source is where packages are pulled from.
type Source struct {
	// Hub is the address of a Hugging Face hub, and Wheels that of PyPI's files.
	Hub, Wheels string
	// Progress hears how many bytes of a file have come. The total is negative if it is unknown.
	Progress func(name string, done, total int64)
}

// Publishers returns the makers' own sources. HF_ENDPOINT names another hub, as it does for the hub's own client.
func Publishers() Source {
	return Source{Hub: strings.TrimRight(cmp.Or(os.Getenv("HF_ENDPOINT"), "https://huggingface.co"), "/"), Wheels: "https://files.pythonhosted.org"}
}

// Pull downloads a package, and puts it in place of any earlier copy only when every file has passed its check.
func (s Store) Pull(ctx context.Context, from Source, p Package) error {
	// Only on the same disk is a rename one step.
	work, err := scratch.New(s.Pulled)
	if err != nil {
		return err
	}
	defer work.Remove()
	stage := filepath.Join(work.Path, "new")
	if err := os.Mkdir(stage, 0o777); err != nil {
		return fault.From(err)
	}
	if p.Name == RuntimeName {
		if err := from.pullRuntime(ctx, stage); err != nil {
			return err
		}
	}
	for _, name := range p.files {
		name = s.spelled(name)
		address := from.Hub + "/" + p.repository + "/resolve/" + p.revision + "/" + name
		sum, err := statedHash(ctx, address)
		if err == nil {
			err = from.download(ctx, address, filepath.Join(stage, path.Base(name)), sum)
		}
		if err != nil {
			return err
		}
	}
	return replace(s.Folder(p), stage, filepath.Join(work.Path, "old"))
}

func replace(folder, stage, old string) error {
	if err := os.Rename(folder, old); err != nil && !errors.Is(err, os.ErrNotExist) {
		return fault.From(err)
	}
	if err := os.Rename(stage, folder); err != nil {
		return fault.From(errors.Join(err, os.Rename(old, folder)))
	}
	return nil
}

func (from Source) pullRuntime(ctx context.Context, stage string) error {
	w, made := wheels[runtime.GOOS+"/"+runtime.GOARCH]
	if !made {
		return fault.New(fault.Unsupported, "ONNX Runtime's makers publish no library for %s on %s", runtime.GOOS, runtime.GOARCH).
			WithHint("Install it with a package manager, as with brew install onnxruntime.")
	}
	name := "onnxruntime-" + runtimeVersion + "-cp312-cp312-" + w.platform + ".whl"
	file := filepath.Join(stage, name)
	if err := from.download(ctx, from.Wheels+"/packages/"+w.folder+"/"+name, file, w.sha256); err != nil {
		return err
	}
	defer os.Remove(file)
	archive, err := zip.OpenReader(file)
	if err != nil {
		return fault.From(err)
	}
	defer archive.Close()
	library := map[string]string{"linux": "libonnxruntime.so." + runtimeVersion, "darwin": "libonnxruntime." + runtimeVersion + ".dylib", "windows": "onnxruntime.dll"}
	for member, name := range map[string]string{
		"capi/" + library[runtime.GOOS]: libraryName(), "LICENSE": "LICENSE", "ThirdPartyNotices.txt": "ThirdPartyNotices.txt",
	} {
		content, err := archive.Open("onnxruntime/" + member)
		if err == nil {
			err = errors.Join(save(filepath.Join(stage, name), content), content.Close())
		}
		if err != nil {
			return fault.From(err)
		}
	}
	return nil
}

// save waits for the disk, so that no power cut leaves a package in place with half a file.
func save(path string, content io.Reader) error {
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	_, err = io.Copy(file, content)
	return errors.Join(err, file.Sync(), file.Close())
}
