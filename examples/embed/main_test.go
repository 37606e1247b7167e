package main

func Example() {
	main()
	// Output: [[32.0,98.6,212.0]]
}
