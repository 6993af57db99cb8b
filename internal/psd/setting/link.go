package setting

import (
	"slices"

	"github.com/easel/easel/internal/psd"
	"github.com/easel/easel/internal/wire"
)

// list is how a block at the end of a file lays out its entries, each of which belongs to some smart objects.
type list struct {
	// head is the bytes before the first entry, and beforeID those in an entry before its identity.
	head, beforeID int
}

// lists hold embedded files, the paths of linked ones, and the pixels that smart filters start from.
var lists = map[string]list{
	"lnkD": {0, 8}, "lnk2": {0, 8}, "lnk3": {0, 8}, "lnkE": {0, 8}, "FEid": {4, 0}, "FXid": {4, 0},
}

// Links returns the identities of the entries that a smart object uses.
func Links(blocks psd.Blocks) []string {
	d := describe(blocks, "SoLd", "SoLE")
	old := wire.Reader{Rest: blocks.Find("PlLd", "plLd").Data}
	old.Bytes(8)
	return slices.DeleteFunc([]string{d.Text("Idnt"), d.Text("placed"), old.Pascal(1)}, func(id string) bool { return id == "" })
}

// WithOnlyLinks removes from a file's blocks the entries that are not in use. An entry that is cut short goes too.
func WithOnlyLinks(blocks psd.Blocks, used map[string]bool) (kept psd.Blocks) {
	for _, block := range blocks {
		if layout, listed := lists[block.Key]; listed {
			if block.Data = layout.filter(block.Data, used); len(block.Data) <= layout.head {
				continue
			}
		}
		kept = append(kept, block)
	}
	return kept
}

func (l list) filter(data []byte, used map[string]bool) []byte {
	r := wire.Reader{Rest: data}
	w := wire.Writer(slices.Clone(r.Bytes(l.head)))
	for r.Err == nil && len(r.Rest) >= 8 {
		entry := r.Bytes(r.Uint(8))
		r.Bytes(min(wire.Padding(len(entry), 4), len(r.Rest)))
		fields := wire.Reader{Rest: entry}
		if fields.Bytes(l.beforeID); used[fields.Pascal(1)] {
			w.Int(8, len(entry))
			w.Bytes(entry)
			w.Pad(4)
		}
	}
	return w
}
