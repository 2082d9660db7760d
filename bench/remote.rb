# frozen_string_literal: true

$LOAD_PATH.unshift(File.expand_path("../ruby-ext/lib", __dir__))
require_relative "../examples/boids"
require_relative "table"

# The milliseconds that boids take here, and through mascuda-run --serve at the other end of a pipe:
#
#   make runner && ruby bench/remote.rb [cuda|cpu] [COUNT]
module RemoteSpeed
  RUNNER = File.expand_path("../build/mascuda-run", __dir__)
  PIPE = %(sh -c 'for last; do :; done; exec $last')
  RUNS = 5
  # They are done in turn, on a new simulation that has made one step.
  TASKS = { "run(1000)" => ->(sim) { sim.run(1000) }, "1,000 times step" => ->(sim) { 1000.times { sim.step } },
            "boids[:pos]" => ->(sim) { sim.boids[:pos] } }.freeze

  class << self
    def report(backend, count)
      ENV["MASCUDA_SSH"] = PIPE
      backends = [backend, "ssh://pipe#{RUNNER}?backend=#{backend}"]
      runs = Array.new(RUNS) { backends.map { measure(_1, count) } }.transpose
      abort "the digests differ" unless runs.flatten(1).map(&:pop).uniq.one?
      table = Table.new("Call" => 16, "Here" => 6, "Served" => 6, "Served / here" => 0)
      TASKS.each_key.with_index do |label, index|
        here, served = runs.map { |times| times.map { _1[index] }.sort[RUNS / 2] }
        table.row(label, *[1000 * here, 1000 * served, served / here].map { Table.figure(_1) })
      end
    end

    private

    # The seconds of each task, and then the digest.
    def measure(backend, count)
      sim = Flock.new(backend:, count:, width: Math.sqrt(2 * count), seed: 1).step
      TASKS.values.map do |task|
        started = Process.clock_gettime(Process::CLOCK_MONOTONIC)
        task.call(sim)
        Process.clock_gettime(Process::CLOCK_MONOTONIC) - started
      end << sim.digest
    ensure
      sim&.close
    end
  end
end

RemoteSpeed.report(ARGV.fetch(0, "cuda"), Integer(ARGV.fetch(1, 1_000_000))) if $PROGRAM_NAME == __FILE__
