package mix

import "testing"

func FuzzParseRecipe(f *testing.F) {
	f.Add(DefaultRecipe)
	f.Add([]byte(`{"version": 1, "recipe": {"version": 1, "stages": [{"name": "a"}]}}`))
	f.Fuzz(func(t *testing.T, data []byte) {
		recipe, err := ParseRecipe(data)
		if err == nil && (recipe == nil || recipe.Validate() != nil) {
			t.Fatalf("%q gave the invalid recipe %+v", data, recipe)
		}
	})
}
