package kernel

func gateGeneric(out, x, z, slope []float64) {
	for row := 0; row < len(out); row += len(slope) {
		for j, factor := range slope {
			if z[row+j] > 0 {
				factor = 1
			}
			out[row+j] = x[row+j] * factor
		}
	}
}
