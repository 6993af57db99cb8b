package gimp

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"image"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"time"

	"github.com/gofrs/flock"

	"github.com/easel/easel/internal/fault"
	"github.com/easel/easel/internal/gimp/pdb"
	"github.com/easel/easel/internal/statefile"
)

const (
	recordFormat = 1
	// recordFile has a record to a line, and the last whole line counts. Appending is many times quicker than replacing,
	// which some file systems take as a request to write to the disk at once.
	recordFile        = "record.jsonl"
	longestRecordFile = 1 << 20

	leftoverLife = 24 * time.Hour

	privateFile = 0o600
	privateDir  = 0o700
)

// record is what Easel keeps about a document, in a folder of its own, for every process that shares the state folder.
type record struct {
	Format int
	// Revision rises with each write, so that a process can tell whether what it remembers is still true.
	Revision int
	// Run and Image say where the document is. Run is empty while a headless document is only on disk.
	Run   string
	Image pdb.ID
	// Display is the window that Easel gave the document.
	Display pdb.ID
	// Opened is when Easel opened the document. It is zero if the user did.
	Opened time.Time
	Name   string
	Path   string
	// Suggested is the file that GIMP was told for an image that is in none.
	Suggested string `json:",omitempty"`
	// Home is a path that a process must be allowed to reach if it is to see a headless document.
	Home     string
	Size     image.Point
	Modified bool

	// Last is the highest number given to a state or a copy, and LastTattoo the highest that a state has had.
	Last, LastTattoo int
	// Present is the state that Easel left the image in, Saved the one that counts as unmodified, and Parked the one
	// in the recovery file. Marker is the number that Easel last wrote on the image.
	Present, Saved, Parked, Marker int
	Steps                          []step
	Applied                        int
	Forgotten                      bool
	Checkpoints                    map[string]checkpoint
	Copies                         map[int]*layerCopy
	// HandEdits counts the times that the image was found changed by someone else, and SavedHandEdits is that count
	// when it was last found with nothing unsaved.
	HandEdits, SavedHandEdits int
	// Dropped counts the steps and states that have gone since their files were last collected.
	Dropped int

	// length is that of the file, and torn is true if a killed process left part of a line at its end.
	length int64
	torn   bool
}

// step leads from one numbered state to another. From is the last step's To unless the user worked in between.
type step struct {
	Label    string
	From, To int
}

type checkpoint struct{ State, HandEdits int }

// folder is where a document's record, states and parked copies lie.
type folder string

func (a *Adapter) folder(handle string) folder {
	return folder(filepath.Join(a.root, "documents", handle))
}

func (f folder) path(name string) string { return filepath.Join(string(f), name) }

func (f folder) statePath(number int) string {
	return f.path("state-" + strconv.Itoa(number) + ".json")
}

func (f folder) copyPath(number int) string { return f.path("copy-" + strconv.Itoa(number) + ".xcf") }

func (f folder) blobPath(digest string) string { return f.path("blob-" + digest) }

func (f folder) recoveryPath() string { return f.path("recovery.xcf") }

// stagedPath is where the recovery file of a state is written.
func (f folder) stagedPath(state int) string { return f.path("staged-" + strconv.Itoa(state) + ".xcf") }

// record's error is fs.ErrNotExist if there is none.
func (f folder) record() (*record, error) {
	data, err := os.ReadFile(f.path(recordFile))
	if err != nil {
		return nil, err
	}
	whole := data[:max(bytes.LastIndexByte(data, '\n'), 0)]
	r := record{length: int64(len(data))}
	if err := decodeJSON(recordFile, whole[bytes.LastIndexByte(whole, '\n')+1:], &r); err != nil {
		return nil, err
	}
	if r.torn = len(data) > len(whole)+1; r.Format != recordFormat {
		return nil, fault.New(fault.Unsupported, "the document is stored in format %d, and this Easel reads format %d", r.Format, recordFormat).
			WithHint("Use the newer Easel that opened the document.")
	}
	return &r, nil
}

func newRecord(run string, image pdb.ID) *record {
	return &record{
		Format: recordFormat, Run: run, Image: image, Display: pdb.None,
		Checkpoints: map[string]checkpoint{}, Copies: map[int]*layerCopy{},
	}
}

func (f folder) write(r *record) error {
	r.Revision++
	line, err := json.Marshal(r)
	if err != nil {
		return err
	}
	line = append(line, '\n')
	if r.length == 0 || r.length > longestRecordFile || r.torn {
		r.length, r.torn = int64(len(line)), false
		return replaceFile(f.path(recordFile), line)
	}
	file, err := os.OpenFile(f.path(recordFile), os.O_WRONLY|os.O_APPEND, 0)
	if err != nil {
		return err
	}
	_, err = file.Write(line)
	r.length += int64(len(line))
	return errors.Join(err, file.Close())
}

// sweep removes a folder without a record once no opening can still be under way. A process that is killed leaves one.
func (f folder) sweep() {
	if info, err := os.Stat(string(f)); err == nil && time.Since(info.ModTime()) > leftoverLife {
		_ = os.RemoveAll(string(f)) // What is left is swept the next time.
	}
}

// lock waits for a headless document, which has no GIMP to take turns in while it is on disk.
func (f folder) lock(ctx context.Context) (*flock.Flock, error) {
	return statefile.Lock(ctx, f.path("lock"), "the document", 4*pdb.Patience)
}

func decodeJSON(name string, data []byte, value any) error {
	if err := json.Unmarshal(data, value); err != nil {
		return fault.New(fault.JournalDamaged, "the document's history is damaged: %s: %w", name, err)
	}
	return nil
}

// writeFile makes the folder if need be.
func writeFile(path string, data []byte) error {
	err := os.WriteFile(path, data, privateFile)
	if errors.Is(err, fs.ErrNotExist) {
		return errors.Join(os.MkdirAll(filepath.Dir(path), privateDir), os.WriteFile(path, data, privateFile))
	}
	return err
}

// replaceFile does not sync: the write outlives the process as it is, and an edit must not wait for the disk.
func replaceFile(path string, data []byte) error {
	if err := os.MkdirAll(filepath.Dir(path), privateDir); err != nil {
		return err
	}
	return statefile.ReplaceUnlocked(path, data)
}

func digestOf(data []byte) string {
	sum := sha256.Sum256(data)
	return hex.EncodeToString(sum[:16])
}
