package descriptor

import (
	"errors"
	"fmt"
	"strings"

	"github.com/easel/easel/internal/wire"
)

const (
	version  = 16
	maxDepth = 64
	// Photoshop tells a code of four letters from a name that happens to have four. Such a name ends in this mark.
	nameMark = "\x00"
)

// Read reads a descriptor and the version before it.
func Read(r *wire.Reader) *Object {
	if found := r.Uint(4); found != version {
		r.Fail(fmt.Errorf("a descriptor has version %d", found))
	}
	return readObject(r, 0)
}

func readID(r *wire.Reader) string {
	switch length := r.Uint(4); length {
	case 0:
		return r.Key()
	case 4:
		return r.Key() + nameMark
	default:
		return string(r.Bytes(length))
	}
}

func readObject(r *wire.Reader, depth int) *Object {
	o := &Object{Name: r.Unicode(), Class: readID(r)}
	for count := r.Uint(4); count > 0 && r.Err == nil; count-- {
		o.Items = append(o.Items, Item{readID(r), readValue(r, depth+1)})
	}
	return o
}

func readList(r *wire.Reader, depth int) List {
	list := List{}
	for count := r.Uint(4); count > 0 && r.Err == nil; count-- {
		list = append(list, readValue(r, depth+1))
	}
	return list
}

func readValue(r *wire.Reader, depth int) any {
	if depth > maxDepth {
		r.Fail(errors.New("descriptors nest too deep"))
	}
	switch kind := r.Key(); kind {
	case "Objc":
		return readObject(r, depth)
	case "VlLs":
		return readList(r, depth)
	case "doub":
		return r.Float()
	case "UntF":
		return Unit{r.Key(), r.Float()}
	case "long":
		return r.Int(4)
	case "bool":
		return r.Uint(1) != 0
	case "TEXT":
		return r.Unicode()
	case "enum":
		return Enum{readID(r), readID(r)}
	default:
		start := r.Rest
		skip(r, kind, depth)
		return Raw{kind, start[:len(start)-len(r.Rest)]}
	}
}

// classParts says what follows the name and class in each kind of reference: codes, then bytes.
var classParts = map[string]struct{ ids, bytes int }{
	"type": {}, "GlbC": {}, "Clss": {}, "name": {}, "prop": {ids: 1}, "Enmr": {ids: 2}, "rele": {bytes: 4},
}

func skip(r *wire.Reader, kind string, depth int) {
	switch kind {
	case "GlbO":
		readObject(r, depth)
	case "ObAr":
		r.Bytes(4)
		readObject(r, depth)
	case "obj ":
		readList(r, depth)
	case "UnFl":
		r.Key()
		r.Bytes(8 * r.Uint(4))
	case "comp":
		r.Bytes(8)
	case "Idnt", "indx":
		r.Bytes(4)
	case "alis", "tdta", "Pth ":
		r.Sized()
	default:
		parts, ok := classParts[kind]
		if !ok {
			r.Fail(fmt.Errorf("a descriptor holds a value of type %q", kind))
		}
		r.Unicode()
		for range 1 + parts.ids {
			readID(r)
		}
		if r.Bytes(parts.bytes); kind == "name" {
			r.Unicode()
		}
	}
}

// Write is the inverse of Read.
func Write(w *wire.Writer, o *Object) {
	w.Int(4, version)
	writeObject(w, o)
}

func writeID(w *wire.Writer, id string) {
	if len(id) == 4 {
		w.Int(4, 0)
		w.Key(id)
	} else {
		w.Sized([]byte(strings.TrimSuffix(id, nameMark)))
	}
}

func writeObject(w *wire.Writer, o *Object) {
	w.Unicode(o.Name + "\x00")
	writeID(w, o.Class)
	w.Int(4, len(o.Items))
	for _, item := range o.Items {
		writeID(w, item.Key)
		writeValue(w, item.Value)
	}
}

func writeValue(w *wire.Writer, value any) {
	switch value := value.(type) {
	case *Object:
		w.Key("Objc")
		writeObject(w, value)
	case List:
		w.Key("VlLs")
		w.Int(4, len(value))
		for _, element := range value {
			writeValue(w, element)
		}
	case float64:
		w.Key("doub")
		w.Float(value)
	case Unit:
		w.Key("UntF" + value.Unit)
		w.Float(value.Value)
	case int:
		w.Key("long")
		w.Int(4, value)
	case bool:
		w.Key("bool")
		w.Bool(1, value)
	case string:
		w.Key("TEXT")
		w.Unicode(value + "\x00")
	case Enum:
		w.Key("enum")
		writeID(w, value.Type)
		writeID(w, value.Value)
	case Raw:
		w.Key(value.Type)
		w.Bytes(value.Data)
	default:
		panic(fmt.Sprintf("a descriptor cannot hold a %T", value))
	}
}
