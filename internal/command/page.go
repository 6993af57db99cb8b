package command

// PageBytes is about 7,000 tokens of JSON, which every client passes on whole.
const PageBytes = 20_000

// Page is embedded in the arguments of a tool that answers with a list.
type Page struct {
	Offset int `json:"offset" range:"0," doc:"The last page's next_offset."`
	Limit  int `json:"limit" range:"1," doc:"Most items."`
}

// Paging is embedded in such a tool's result.
type Paging struct {
	Total int `json:"total"`
	// NextOffset is present when there is more.
	NextOffset int `json:"next_offset,omitempty"`
}

// Paginate returns the items on a page. It is never nil, and never empty while there are more.
func Paginate[T any](items []T, page Page) ([]T, Paging) {
	start := min(page.Offset, len(items))
	end := start + min(page.Limit, len(items)-start)
	for bytes := 0; page.Limit == 0 && end < len(items); end++ {
		if bytes += len(JSON(items[end])); bytes > PageBytes && end > start {
			break
		}
	}
	paging := Paging{Total: len(items)}
	if end < len(items) {
		paging.NextOffset = end
	}
	return append([]T{}, items[start:end]...), paging
}
