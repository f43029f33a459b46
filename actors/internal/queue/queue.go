// Package queue has a first-in, first-out queue that reuses its memory.
package queue

// A Queue is empty when it is zero.
type Queue[T any] struct {
	items []T
	head  int
}

// In returns an empty queue that starts out in the given memory.
func In[T any](room []T) Queue[T] { return Queue[T]{items: room[:0:len(room)]} }

func (q *Queue[T]) Len() int { return len(q.items) - q.head }

func (q *Queue[T]) Peek() T { return q.items[q.head] }

func (q *Queue[T]) Push(item T) {
	if len(q.items) == cap(q.items) && q.head > len(q.items)/2 {
		n := copy(q.items, q.items[q.head:])
		clear(q.items[n:])
		q.items, q.head = q.items[:n], 0
	}
	q.items = append(q.items, item)
}

func (q *Queue[T]) Pop() T {
	var zero T
	item := q.items[q.head]
	q.items[q.head] = zero
	if q.head++; q.head == len(q.items) {
		q.items, q.head = q.items[:0], 0
	}
	return item
}
