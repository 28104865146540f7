package metrics

// Put sets key in *m, allocating the map if it is nil.
func Put[K comparable, V any](m *map[K]V, key K, value V) {
	if *m == nil {
		*m = map[K]V{}
	}
	(*m)[key] = value
}

// GetOrCreate returns the value of key in *m, inserting a zero value if it is absent.
func GetOrCreate[V any](m *map[string]*V, key string) *V {
	if (*m)[key] == nil {
		Put(m, key, new(V))
	}
	return (*m)[key]
}
