package memory

import "testing"

type crowdedMachine struct {
	Machine
	crowding float64
}

func (m crowdedMachine) Crowding() float64 { return m.crowding }

// Nothing could make room for it, so it would wait for ever.
func TestAnOperationWithinTheBudgetFitsAnEmptyPoolHoweverCrowded(t *testing.T) {
	const budget = 1000
	for _, crowding := range []float64{0, 0.5, 0.75} {
		for size := int64(50); size <= budget; size += 50 {
			p := NewPool(Config{Machine: crowdedMachine{crowding: crowding}, Budget: budget})
			p.GiveWay()
			if fits, err := p.Check(size, size); !fits || err != nil {
				t.Errorf("with %v of the budget taken, %d bytes of %d do not fit: %v", crowding, size, budget, err)
			}
		}
	}
}
