# frozen_string_literal: true

$LOAD_PATH.unshift(File.expand_path("../ruby-ext/lib", __dir__))
require "mascuda"
require_relative "table"

# The seconds that each example takes to compile at its default size, with no cache. This needs no GPU.
#
#   ruby bench/compile.rb [EXAMPLE...]
module CompileTimes
  FOLDER = File.expand_path("../examples", __dir__)
  RUNS = 3
  CLOCKS = [Process::CLOCK_MONOTONIC, Process::CLOCK_PROCESS_CPUTIME_ID].freeze
  COLUMNS = { "Example" => 12, ":cpu, elapsed" => 5, ":cpu, CPU time" => 5, ":cuda, elapsed" => 5,
              ":cuda, CPU time" => 5 }.freeze

  class << self
    def report(names)
      table = Table.new(COLUMNS)
      names.each do |name|
        definition = MasCUDA.const_get(:Handle).of(model_in(name))
        table.row(name, *%i[cpu cuda].flat_map { seconds(definition, _1) }.map { format("%.2f", _1) })
      end
    end

    private

    def model_in(name)
      scope = Module.new.tap { load(File.join(FOLDER, "#{name}.rb"), _1) }
      scope.constants.map { scope.const_get(_1) }.find { _1.respond_to?(:to_ptx) }
    end

    # The least time that passes, and the least that the threads take together.
    def seconds(definition, target)
      runs = Array.new(RUNS) do
        before = now
        definition.emit(:program, target:, arch: "sm_90", settings: {})
        now.zip(before).map { |after, start| after - start }
      end
      runs.transpose.map(&:min)
    end

    def now = CLOCKS.map { Process.clock_gettime(_1) }
  end
end

CompileTimes.report(ARGV.empty? ? Dir.glob("*.rb", base: CompileTimes::FOLDER).map { File.basename(_1, ".rb") } : ARGV)
