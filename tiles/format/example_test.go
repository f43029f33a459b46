package format_test

import (
	"fmt"
	"log"
	"strings"

	"github.com/troupe-array/troupe/tiles"
	"github.com/troupe-array/troupe/tiles/format"
)

func ExampleDecode() {
	sheet := "Rainfall\n\nday;mm\n1;0,5\n2;12,25\n"
	source, err := format.Decode(strings.NewReader(sheet), "rain.csv", format.Options{})
	if err != nil {
		log.Fatal(err)
	}
	defer source.Close()
	rain, err := source.ReadAll()
	fmt.Println(source.Info().Columns, tiles.Values[float64](rain), err)
	// Output: [day mm] [1 0.5 2 12.25] <nil>
}
