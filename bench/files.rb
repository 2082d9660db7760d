# frozen_string_literal: true

require "csv"
require "tmpdir"

$LOAD_PATH.unshift(File.expand_path("../ruby-ext/lib", __dir__))
require "mascuda"
require_relative "table"

# How long boids take to go to a file and to come back, beside what Ruby's csv library needs to parse the CSV:
#
#   ruby bench/files.rb [COUNT...] [csv] [csv.gz] [jsonl] [npz]
#
# Times are the process's CPU seconds, so other work on the machine and the disk's speed count for little.
# The library only splits each row into Strings, and keeps none.
module FileSpeed
  COUNTS = [1_000_000, 10_000_000].freeze
  FORMATS = %w[csv csv.gz jsonl npz].freeze
  RUNS = 3
  # Slower work is timed once.
  REPEAT_BELOW = 2.0

  MODEL = MasCUDA.model do
    param count: 0
    space :sky, size: [1000.0, 1000.0], wrap: true
    agents :boids, count: :count, in: :sky do
      field vel: :vec2
      setup { @vel = random_direction }
    end
  end

  class << self
    def report(counts, formats)
      table = Table.new("File" => 6, "Agents" => 10, "MB" => 5, "Export" => 6, "Import" => 6, "csv library" => 0,
                        "Import / library" => 0)
      counts.each do |count|
        Dir.mktmpdir("mascuda") do |folder|
          sim = MODEL.new(count:, seed: 1)
          library = nil
          (["csv"] | formats).each do |format|
            path = File.join(folder, "boids.#{format}")
            export = least { seconds { sim.boids.export(path) } }
            library ||= least { seconds { CSV.foreach(path) { nil } } }
            row(table, path, sim, export, library) if formats.include?(format)
          end
          sim.close
        end
      end
    end

    private

    def row(table, path, sim, export, library)
      import = least { import_seconds(path, sim.digest) }
      figures = [File.size(path) / 1e6, export, import, library, import / library].map { Table.figure(_1) }
      table.row(File.basename(path).delete_prefix("boids"), Table.count(sim.boids.count), *figures)
    end

    def import_seconds(path, digest)
      sim = MODEL.new(seed: 1)
      seconds { sim.boids.import(path) }.tap { raise "#{path} came back changed" unless sim.digest == digest }
    ensure
      sim&.close
    end

    def least(&)
      first = yield
      first < REPEAT_BELOW ? [first, *Array.new(RUNS - 1, &)].min : first
    end

    def seconds
      GC.start
      started = Process.clock_gettime(Process::CLOCK_PROCESS_CPUTIME_ID)
      yield
      Process.clock_gettime(Process::CLOCK_PROCESS_CPUTIME_ID) - started
    end
  end
end

if $PROGRAM_NAME == __FILE__
  counts, formats = ARGV.partition { _1.match?(/\A[1-9]\d*\z/) }
  unless (formats - FileSpeed::FORMATS).empty?
    abort "Usage: ruby bench/files.rb [COUNT...] [csv] [csv.gz] [jsonl] [npz]"
  end
  FileSpeed.report(counts.empty? ? FileSpeed::COUNTS : counts.map(&:to_i),
                   formats.empty? ? FileSpeed::FORMATS : formats)
end
