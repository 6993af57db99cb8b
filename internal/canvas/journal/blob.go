package journal

import (
	"errors"
	"os"
	"regexp"
	"slices"

	"github.com/easel/easel/internal/canvas/scene"
	"github.com/easel/easel/internal/pixel/effect"
	"github.com/easel/easel/internal/statefile"
)

// A blob is a file that is named by its SHA-256, so that the log stays short and equal bytes are stored once.

const blobSuffix = ".blob"

var sumForm = regexp.MustCompile(`^[0-9a-f]{64}$`)

func (j *Journal) loadBlob(sum string) ([]byte, error) {
	data, err := os.ReadFile(j.dir.path(sum + blobSuffix))
	if blob := scene.NewBlob(data); err == nil && (blob == nil || blob.Sum != sum) {
		return nil, damaged("%s%s is cut short or altered", sum, blobSuffix)
	}
	return data, missingIsDamage(err)
}

// blob stores a blob, lets go of its memory, and returns its name.
func (enc *encoder) blob(b *scene.Blob) string {
	if b == nil || enc.err != nil {
		return ""
	}
	path := enc.dir.path(b.Sum + blobSuffix)
	// Another process may have cleared it away, so only the disk can say whether it is there.
	if _, err := os.Stat(path); err != nil {
		data, err := b.Load()
		if enc.err = err; err == nil {
			enc.err = errors.Join(writeParts(path+".new", [][]byte{data}), statefile.Rename(path+".new", path))
		}
	}
	if j, sum := enc.Journal, b.Sum; enc.err == nil {
		b.Load = func() ([]byte, error) { return j.loadBlob(sum) }
	}
	return b.Sum
}

func (dec *decoder) blob(sum string) *scene.Blob {
	if sum == "" {
		return nil
	}
	dec.check(sumForm.MatchString(sum), "a blob of entry", dec.log.entries+1)
	j := dec.Journal
	return &scene.Blob{Sum: sum, Load: func() ([]byte, error) { return j.loadBlob(sum) }}
}

// eachPattern returns a style in which swap has replaced the picture of each pattern.
func eachPattern(style *effect.Style, swap func(pix []byte) []byte) *effect.Style {
	if style == nil || !slices.ContainsFunc(style.Effects, func(e effect.Effect) bool { return e.Pattern != nil }) {
		return style
	}
	style = new(*style)
	style.Effects = slices.Clone(style.Effects)
	for i := range style.Effects {
		if e := &style.Effects[i]; e.Pattern != nil {
			e.Pattern = new(*e.Pattern)
			e.Pattern.Pix = swap(e.Pattern.Pix)
		}
	}
	return style
}

// withoutPatterns moves the pictures of a style's patterns into blobs, and names those in order.
func (enc *encoder) withoutPatterns(style *effect.Style) (bare *effect.Style, sums []string) {
	bare = eachPattern(style, func(pix []byte) []byte {
		sums = append(sums, enc.blob(scene.NewBlob(pix)))
		return nil
	})
	return bare, sums
}

func (dec *decoder) withPatterns(style *effect.Style, sums []string) *effect.Style {
	return eachPattern(style, func([]byte) []byte {
		if len(sums) == 0 {
			return nil
		}
		sum := sums[0]
		if sums = sums[1:]; dec.patterns[sum] == nil && dec.err == nil {
			if blob := dec.blob(sum); dec.err == nil {
				dec.patterns[sum], dec.err = blob.Bytes()
			}
		}
		return dec.patterns[sum]
	})
}
