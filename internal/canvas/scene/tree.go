package scene

import "iter"

// Walk yields the layers and their contents from the top down, each with its depth, counted from 1.
func Walk(layers []*Layer) iter.Seq2[*Layer, int] {
	return func(yield func(*Layer, int) bool) { walk(layers, 1, yield) }
}

func walk(layers []*Layer, depth int, yield func(*Layer, int) bool) bool {
	for _, layer := range layers {
		if !yield(layer, depth) || !walk(layer.Children, depth+1, yield) {
			return false
		}
	}
	return true
}

// Locate returns the list that holds a layer, and its index there. The list is nil if there is no such layer.
func Locate(layers []*Layer, number int) (siblings []*Layer, index int) {
	for i, layer := range layers {
		if layer.Number == number {
			return layers, i
		}
		if siblings, index = Locate(layer.Children, number); siblings != nil {
			return siblings, index
		}
	}
	return nil, 0
}

// Map returns a copy of the tree in which change has been given each layer, groups before their contents.
func Map(layers []*Layer, change func(*Layer) error) ([]*Layer, error) {
	var mapped []*Layer
	for _, original := range layers {
		layer := *original
		if err := change(&layer); err != nil {
			return nil, err
		}
		var err error
		if layer.Children, err = Map(layer.Children, change); err != nil {
			return nil, err
		}
		mapped = append(mapped, &layer)
	}
	return mapped, nil
}
