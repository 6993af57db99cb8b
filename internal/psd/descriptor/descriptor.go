// Package descriptor reads and writes the trees of named values in which Photoshop keeps most settings. What is read
// and written again unchanged keeps its bytes.
package descriptor

import (
	"math"
	"slices"
)

// Object is a descriptor. The getters accept a nil one, and give zero for what is missing or of another type.
type Object struct {
	Name, Class string
	Items       []Item
}

// Item has a Value of type *Object, List, float64, Unit, int, bool, string, Enum or Raw.
type Item struct {
	Key   string
	Value any
}

// List holds values of the types that an Item may have.
type List []any

// Unit is a number with its unit.
type Unit struct {
	Unit  string
	Value float64
}

// Units of Unit.
const (
	Pixels  = "#Pxl"
	Percent = "#Prc"
	Degrees = "#Ang"
)

// Enum is one of a type's choices.
type Enum struct{ Type, Value string }

// Raw is a value of a type that is only carried.
type Raw struct {
	Type string
	Data []byte
}

// New makes an object of keys, each followed by its value.
func New(class string, pairs ...any) *Object {
	o := &Object{Class: class}
	for pair := range slices.Chunk(pairs, 2) {
		o.Set(pair[0].(string), pair[1])
	}
	return o
}

// Get returns nil if there is no such key.
func (o *Object) Get(key string) any {
	if o != nil {
		for _, item := range o.Items {
			if item.Key == key {
				return item.Value
			}
		}
	}
	return nil
}

// Set replaces or adds an item.
func (o *Object) Set(key string, value any) {
	if i := slices.IndexFunc(o.Items, func(item Item) bool { return item.Key == key }); i >= 0 {
		o.Items[i].Value = value
	} else {
		o.Items = append(o.Items, Item{key, value})
	}
}

// Delete removes an item.
func (o *Object) Delete(key string) {
	o.Items = slices.DeleteFunc(o.Items, func(item Item) bool { return item.Key == key })
}

func get[T any](o *Object, key string, missing T) T {
	if value, ok := o.Get(key).(T); ok {
		return value
	}
	return missing
}

// Object returns a nested object.
func (o *Object) Object(key string) *Object { return get[*Object](o, key, nil) }

// Objects returns the objects in a list.
func (o *Object) Objects(key string) (objects []*Object) {
	for _, value := range get[List](o, key, nil) {
		if object, ok := value.(*Object); ok {
			objects = append(objects, object)
		}
	}
	return objects
}

// Bool returns a switch.
func (o *Object) Bool(key string, missing bool) bool { return get(o, key, missing) }

// Text returns a string.
func (o *Object) Text(key string) string { return get(o, key, "") }

// Choice returns the value of an Enum.
func (o *Object) Choice(key string) string { return get(o, key, Enum{}).Value }

// Number returns a finite number of any type, without its unit.
func (o *Object) Number(key string, missing float64) float64 {
	value := missing
	switch stored := o.Get(key).(type) {
	case float64:
		value = stored
	case Unit:
		value = stored.Value
	case int:
		value = float64(stored)
	}
	if math.IsNaN(value) || math.IsInf(value, 0) {
		return missing
	}
	return value
}
