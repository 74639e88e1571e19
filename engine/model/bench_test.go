package model

import "testing"

func BenchmarkLoad(b *testing.B) {
	const width = 1024
	first, second := filled("0.weight", 0.5, width, width), filled("2.weight", 0.5, width, width)
	for name, file := range map[string][]byte{
		"dense.safetensors": safetensorsFile(first, second),
		"dense.onnx":        chain([]int{1, width}, stored(first, second), op("z = MatMul x 0.weight"), op("h = Relu z"), op("y = MatMul h 2.weight")),
		"conv.onnx": chain([]int{1, 1, 28, 28}, stored(filled("k", 0.5, 8, 1, 5, 5), filled("l", 0.5, 16, 8, 5, 5)),
			op("z = Conv x k"), op("h = Relu z"), op("p = AveragePool h", intsAttribute("kernel_shape", 2, 2), intsAttribute("strides", 2, 2)), op("y = Conv p l")),
	} {
		b.Run("file="+name, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				if _, err := readBytes(name, file, Options{}); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
