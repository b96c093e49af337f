! A star cluster under its own gravity, by direct summation.
program nbody
  use bodies, only: wp, cluster, spiral_cluster
  use gravity, only: leapfrog, kinetic_energy, potential_energy
  implicit none

  integer :: body_count, steps, unit
  real(wp) :: dt, before, after
  type(cluster) :: stars
  namelist /setup/ body_count, steps, dt

  body_count = 0
  steps = 0
  dt = 0
  open (newunit=unit, file='nbody.in', status='old', action='read')
  read (unit, nml=setup)
  close (unit)
  if (body_count < 2 .or. steps < 1 .or. dt <= 0) error stop 'nbody.in needs body_count, steps and dt'

  stars = spiral_cluster(body_count)
  before = kinetic_energy(stars) + potential_energy(stars)
  call leapfrog(stars, dt, steps)
  after = kinetic_energy(stars) + potential_energy(stars)

  print '(a, es20.12)', 'kinetic energy =', kinetic_energy(stars)
  print '(a, es20.12)', 'energy drift =', abs(after/before - 1)
end program nbody
