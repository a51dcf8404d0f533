package crew

import (
	"slices"
	"sync"
	"testing"
	"time"
)

func TestEveryTaskIsDoneOnce(t *testing.T) {
	c := New(5)
	defer c.Dismiss()
	for round := range 2000 {
		done := make([]int, round%23)
		task := func(_, i int) { done[i]++ }
		if round%2 == 0 {
			c.Each(len(done), true, task)
		} else {
			c.Beside(func() {}, len(done), task)
		}
		if slices.ContainsFunc(done, func(times int) bool { return times != 1 }) {
			t.Fatalf("round %d did its tasks %v times", round, done)
		}
	}
}

// No task ends until all have begun, and the helpers' last longer than the leader stays awake.
func TestSleepersAreWoken(t *testing.T) {
	c := New(3)
	defer c.Dismiss()
	for range 3 {
		var begun sync.WaitGroup
		begun.Add(c.Size())
		tasks := make([]int, c.Size())
		c.Each(c.Size(), true, func(thread, _ int) {
			begun.Done()
			begun.Wait()
			time.Sleep(time.Duration(thread) * 5 * leaderPatience)
			tasks[thread]++
		})
		if !slices.Equal(tasks, []int{1, 1, 1}) {
			t.Fatalf("the threads did %v tasks", tasks)
		}
		time.Sleep(5 * helperPatience)
	}
}
