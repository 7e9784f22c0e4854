integer(c_int) function square(x) bind(c)
  use iso_c_binding
  integer(c_int), value :: x
  square = x * x
end function
