package workspace

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/gofrs/flock"

	"github.com/easel/easel/internal/fault"
	"github.com/easel/easel/internal/statefile"
)

// Owner says whose work a file is. Owners are ordered by what it costs to lose their file.
type Owner int

const (
	// Nobody means that there is no file.
	Nobody Owner = iota
	// Easel wrote the file, and nobody has changed, moved or write-protected it since.
	Easel
	// User owns everything else, links and folders included.
	User
)

// File describes a file as it was written.
type File struct {
	Path   string `json:"path"`
	Bytes  int64  `json:"bytes"`
	SHA256 string `json:"sha256"`
}

// Owner says whose file is at p.
func (w *Workspace) Owner(p Path) (Owner, error) {
	if p.isLink() {
		return User, nil
	}
	owner, _, err := w.inspect(context.Background(), p.target, true)
	return owner, err
}

// inspect returns what is at a place. Unless exact is set, every file counts as the user's, which saves reading it.
func (w *Workspace) inspect(ctx context.Context, at place, exact bool) (Owner, fs.FileInfo, error) {
	dir, info, err := w.find(at)
	if fault.CodeOf(err) == fault.FileNotFound {
		return Nobody, nil, nil
	} else if err != nil {
		return User, nil, err
	}
	defer dir.Close()
	if !exact {
		return User, info, nil
	}
	page, err := w.openPage(ctx, pageOf(at.path))
	if err != nil {
		return User, nil, err
	}
	defer page.close()
	return page.owner(dir, at, info), info, nil
}

// The ledger remembers what Easel wrote. It has 256 pages, chosen by a hash of the path, and a full page forgets
// its oldest record. That is the safe way to err: a forgotten file counts as the user's.
const recordsPerPage = 256

// A record describes a written file or, without a hash, reserves a name for one.
type record struct {
	File
	Reserved time.Time `json:"reserved,omitzero"`
}

// A page is locked while it is open, across processes. The lock also covers changes to the files on the page.
type page struct {
	file    string
	lock    *flock.Flock
	records []record
}

func pageOf(path string) string {
	sum := sha256.Sum256([]byte(Fold(path)))
	return hex.EncodeToString(sum[:1])
}

func (w *Workspace) openPage(ctx context.Context, name string) (*page, error) {
	file := filepath.Join(w.state, "ledger", name)
	if err := os.MkdirAll(filepath.Dir(file), 0o700); err != nil {
		return nil, stateError(err)
	}
	lock, err := statefile.Lock(ctx, file+".lock", file+".lock", time.Minute)
	switch {
	case err != nil && ctx.Err() != nil:
		return nil, fault.From(ctx.Err())
	case fault.CodeOf(err) == fault.Busy:
		return nil, err
	case err != nil:
		return nil, stateError(err)
	}
	p := &page{file: file + ".json", lock: lock}
	data, err := os.ReadFile(p.file)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		p.close()
		return nil, stateError(err)
	}
	if json.Unmarshal(data, &p.records) != nil {
		p.records = nil
	}
	return p, nil
}

func (p *page) close() { p.lock.Close() }

// get returns the zero record for a path that is not on the page.
func (p *page) get(path string) record {
	if i := slices.IndexFunc(p.records, func(r record) bool { return r.Path == path }); i >= 0 {
		return p.records[i]
	}
	return record{}
}

// put replaces the record of a path. The zero record removes it.
func (p *page) put(path string, r record) error {
	p.records = slices.DeleteFunc(p.records, func(r record) bool { return r.Path == path })
	if r.Path != "" {
		p.records = append(p.records[max(0, len(p.records)+1-recordsPerPage):], r)
	}
	data, err := json.Marshal(p.records)
	if err == nil {
		err = statefile.Replace(p.file, data)
	}
	if err != nil {
		return stateError(err)
	}
	return nil
}

func (p *page) owner(dir *os.Root, at place, info fs.FileInfo) Owner {
	if info.Mode().Perm()&0o200 != 0 && holds(dir, at, info, p.get(at.path).File) {
		return Easel
	}
	return User
}

// holds reports whether a file has the given content. It reads the file, because times can be kept or set back.
func holds(dir *os.Root, at place, info fs.FileInfo, want File) bool {
	if want.SHA256 == "" || info.Size() != want.Bytes {
		return false
	}
	file, err := openRegular(dir, at, info)
	if err != nil {
		return false
	}
	defer file.Close()
	hash := sha256.New()
	_, err = io.Copy(hash, file)
	return err == nil && hex.EncodeToString(hash.Sum(nil)) == want.SHA256
}

func stateError(err error) error {
	return fault.New(fault.IO, "the state folder cannot be used: %w", err).
		WithHint("Check its free space and permissions, or ask the user to move it with --state.")
}
