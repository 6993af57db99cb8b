package typeset

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"sync"

	"github.com/go-text/typesetting/font"
	ot "github.com/go-text/typesetting/font/opentype"
	"github.com/go-text/typesetting/font/opentype/tables"
	"golang.org/x/image/font/gofont/gobold"
	"golang.org/x/image/font/gofont/gobolditalic"
	"golang.org/x/image/font/gofont/goitalic"
	"golang.org/x/image/font/gofont/goregular"

	"github.com/easel/easel/internal/fault"
)

const embeddedFamily = "Go"

var embeddedFiles = sync.OnceValue(func() []*fontFile {
	var files []*fontFile
	for _, data := range [][]byte{goregular.TTF, gobold.TTF, goitalic.TTF, gobolditalic.TTF} {
		file := &fontFile{Stamp: stamp{Size: int64(len(data))}, embedded: data}
		if err := file.describe(); err != nil {
			panic(err)
		}
		files = append(files, file)
	}
	return files
})

var embeddedCatalog = sync.OnceValue(func() catalog { return newCatalog(embeddedFiles()) })

// read opens the file and passes on a loader for each font in it.
func (f *fontFile) read(use func([]*ot.Loader) error) (err error) {
	defer recoverDamage(&err)
	var source ot.Resource = bytes.NewReader(f.embedded)
	if f.embedded == nil {
		file, err := os.Open(f.Stamp.Path)
		if err != nil {
			return err
		}
		defer file.Close()
		source = file
	}
	if err := checkTables(source, 0, f.Stamp.Size); err != nil {
		return err
	}
	loaders, err := ot.NewLoaders(source)
	if err != nil {
		return err
	}
	return use(loaders)
}

// recoverDamage turns a panic into an error: that is how the font parser meets some damaged fonts.
func recoverDamage(err *error) {
	if value := recover(); value != nil {
		*err = fmt.Errorf("inconsistent font data: %v", value)
	}
}

// checkTables refuses a font whose tables do not fit in its file. The parser would allocate whatever length is
// claimed, and then take the table to be absent.
func checkTables(source io.ReaderAt, start, size int64) error {
	directory := io.NewSectionReader(source, start, size)
	var header struct {
		Format      [4]byte
		Tables, _   uint16
		Collections uint32
	}
	if err := binary.Read(directory, binary.BigEndian, &header); err != nil {
		return err
	}
	switch format := string(header.Format[:]); {
	case format == "ttcf" && start == 0:
		for range header.Collections {
			var member uint32
			if err := binary.Read(directory, binary.BigEndian, &member); err != nil || member == 0 {
				return errors.New("the collection's header is damaged")
			}
			if err := checkTables(source, int64(member), size); err != nil {
				return err
			}
		}
		return nil
	case format == "\x00\x01\x00\x00", format == "OTTO", format == "true":
		entries := make([]struct{ _, _, Offset, Length uint32 }, header.Tables)
		if err := binary.Read(directory, binary.BigEndian, entries); err != nil {
			return err
		}
		for _, table := range entries {
			if int64(table.Offset)+int64(table.Length) > size {
				return errors.New("the file is cut short")
			}
		}
		return nil
	default:
		return errors.New("not a TrueType or OpenType font")
	}
}

// table returns a table's bytes, or none if the font lacks it.
func table(loader *ot.Loader, tag string) []byte {
	data, _ := loader.RawTable(ot.MustNewTag(tag))
	return data
}

// parsedFont is a font in memory. It never changes.
type parsedFont struct {
	*font.Font
	// flatColor is the first version of the colour table, which a font with gradients may hold as well.
	flatColor tables.COLR1

	record *fontRecord
	size   int64
}

func parseFont(f *face) (*parsedFont, error) {
	parsed := &parsedFont{record: f.fontRecord, size: f.file.Stamp.Size}
	err := f.file.read(func(loaders []*ot.Loader) (err error) {
		if parsed.Font, err = font.NewFont(loaders[f.Member]); err != nil {
			return err
		}
		listLookupGlyphs(parsed.Font)
		if colors := table(loaders[f.Member], "COLR"); parsed.COLR != nil {
			binary.BigEndian.PutUint16(colors, 0)
			parsed.flatColor, _ = tables.ParseCOLR(colors)
		}
		if _, readable := font.NewFace(parsed.Font).GlyphDataOutline(0); !readable && !f.Color {
			return errors.New("it has no readable outlines")
		}
		return nil
	})
	return parsed, err
}

func (f *face) damaged(cause error) error {
	return fault.New(fault.FileDamaged, "the font %q cannot be read: %v", f.fullName(), cause).
		WithHint("Choose another font, or ask the user to install this one again.")
}

// fontCache keeps the fonts that were used last.
type fontCache struct {
	mutex sync.Mutex
	// recent has the last used at its end.
	recent []*parsedFont
}

func (c *fontCache) load(f *face) (*parsedFont, error) {
	const mostFileBytes = 64 << 20
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if i := slices.IndexFunc(c.recent, func(p *parsedFont) bool { return p.record == f.fontRecord }); i >= 0 {
		parsed := c.recent[i]
		c.recent = append(slices.Delete(c.recent, i, i+1), parsed)
		return parsed, nil
	}
	parsed, err := parseFont(f)
	if err != nil {
		return nil, err
	}
	total := parsed.size
	for i, older := range slices.Backward(c.recent) {
		if total += older.size; total > mostFileBytes {
			c.recent = slices.Delete(c.recent, 0, i+1)
			break
		}
	}
	c.recent = append(c.recent, parsed)
	return parsed, nil
}
