package cli

import (
	"crypto/rand"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/easel/easel/internal/command"
	"github.com/easel/easel/internal/fault"
	"github.com/easel/easel/internal/statefile"
)

func callCommand() *cobra.Command {
	return &cobra.Command{
		Use: "call TOOL [JSON]", Short: "Call one tool and print its JSON", Args: cobra.RangeArgs(1, 2),
		Long: "Call one tool, wait for it, and print its result or error as JSON. With - for JSON, the arguments come from " +
			"stdin. Pictures are saved for a day in the state folder, and listed under \"images\". easel tools lists the tools.",
		Example: `  easel call document_open '{"path": "photo.jpg"}'` + "\n" + `  easel call document_export '{"path": "small.webp", "width": 800}'`,
		RunE: func(cmd *cobra.Command, args []string) error {
			output, err := call(cmd, args)
			if err != nil {
				output, err = command.JSON(fault.From(err)), errReported
			}
			fmt.Fprintf(cmd.OutOrStdout(), "%s\n", output)
			return err
		},
	}
}

func call(cmd *cobra.Command, args []string) ([]byte, error) {
	request := command.Request{Tool: args[0], Arguments: []byte(strings.Join(args[1:], ""))}
	if string(request.Arguments) == "-" {
		var err error
		if request.Arguments, err = io.ReadAll(transform.NewReader(cmd.InOrStdin(), unicode.BOMOverride(transform.Nop))); err != nil {
			return nil, err
		}
	}
	easel, err := start(cmd)
	if err != nil {
		return nil, err
	}
	defer easel.Close()
	result, err := easel.Execute(cmd.Context(), request)
	if err != nil || result.Images == nil {
		return command.JSON(result.Value), err
	}
	// The call has taken effect, so a picture that cannot be saved must not make it look as if it had failed.
	var object map[string]json.RawMessage
	_ = json.Unmarshal(command.JSON(result.Value), &object)
	if paths, err := savePictures(filepath.Join(easel.Settings.State, "previews"), result.Images); err != nil {
		object["images_error"] = command.JSON(fault.From(err))
	} else {
		object["images"] = command.JSON(paths)
	}
	return command.JSON(object), nil
}

func savePictures(dir string, images []command.Image) (paths []string, err error) {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, err
	}
	statefile.Sweep(dir, 24*time.Hour)
	for _, image := range images {
		path := filepath.Join(dir, strings.ToLower(rand.Text()[:8])+"."+strings.TrimPrefix(image.MediaType, "image/"))
		if err := os.WriteFile(path, image.Data, 0o600); err != nil {
			return nil, err
		}
		paths = append(paths, path)
	}
	return paths, nil
}
