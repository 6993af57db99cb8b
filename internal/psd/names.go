package psd

import "github.com/easel/easel/internal/config"

// LayerNames returns the names of all layers and groups, without reading their pixels.
func (f *File) LayerNames(limits config.Limits) ([]string, error) {
	records, err := f.readRecords(limits, func(int64) error { return nil })
	names := make([]string, len(records))
	for i, l := range records {
		names[i] = l.Name
	}
	return names, explain(err)
}
