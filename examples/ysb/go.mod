module example.com/ysb

go 1.26.0
