# frozen_string_literal: true

# Compares each size with a tenth of it, in time and memory.
class Scaling
  COLUMNS = { "Workload" => 10, "Size" => 10, "Steps" => 5, "ms a step" => 5, "MB" => 5, "A tenth" => 9,
              "Times the time" => 5, "Times the memory" => 5 }.freeze

  def initialize(choices, backend, threads:)
    @choices = choices
    @backend = backend
    @threads = threads
  end

  def print
    table = Table.new(COLUMNS)
    @choices.each { |choice| choice.runs(@backend).each { table.row(*cells(choice.workload, *_1)) } }
    puts "", "MB is what a simulation holds at its end, on the device and the host."
  end

  private

  def cells(workload, size, steps)
    tenth = workload.tenth(size)
    large, small = [size, tenth].map { workload.time(_1, steps, @backend, threads: @threads) }
    [workload.name, workload.label(size), large.steps, Table.figure(large.milliseconds),
     Table.figure(large.bytes / 1e6), workload.label(tenth), Table.ratio(large.milliseconds, small.milliseconds),
     Table.ratio(large.bytes, small.bytes)]
  end
end
