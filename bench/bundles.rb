# frozen_string_literal: true

require "open3"
require "tmpdir"
require_relative "table"

# Each example's speed and digest from mascuda-run, which gets an empty environment, beside those from `mascuda run`:
#
#   make runner && ruby bench/bundles.rb [cuda|cpu] [EXAMPLE...]
module BundleSpeed
  ROOT = File.expand_path("..", __dir__)
  RUNS = 3
  LETTERS = Array.new(8000) { _1 * _1 / 7 % 4 }
  # The steps and params of runs that take an H100 some tenths of a second.
  WORKLOADS = {
    "alignment" => [1, { query: LETTERS, subject: LETTERS.reverse }],
    "boids" => [500, { count: 1_000_000, width: 1414 }],
    "circles" => [500, { count: 1_000_000 }], "city" => [2000, { blocks: 200 }],
    "edges" => [500, { width: 8192, height: 8192, blurs: 500 }], "epidemic" => [100, { count: 10_000_000 }],
    "evacuation" => [3000, { count: 50_000, width: 300, depth: 300 }],
    "highway" => [2000, { count: 600_000, length: 2_000_000 }], "life" => [5000, { side: 8192, density: 0.3 }],
    "nbody" => [50, { count: 65_536 }], "schelling" => [200, { side: 1000, count: 900_000, wanted: 0.7 }],
    "traffic" => [3000, { count: 16_000_000, length: 80_000_000 }],
    "wolf_sheep" => [300, { side: 2048, initial_sheep: 160_000, initial_wolves: 80_000 }]
  }.freeze

  class << self
    def report(backend, names)
      table = Table.new("Example" => 10, "mascuda run" => 0, "mascuda-run" => 0, "Time / Ruby's" => 0, "Digests" => 0)
      Dir.mktmpdir("mascuda") do |folder|
        names.each do |name|
          rubys, ours = compare(name, backend, "#{folder}/#{name}.masb")
          speeds = [rubys, ours].map { |runs| runs.map(&:first).max }
          table.row(name, *speeds.map { Table.figure(_1 / 1e9) }, Table.figure(speeds[0] / speeds[1]),
                    (rubys + ours).map(&:last).uniq.one? ? "equal" : "DIFFER")
        end
      end
      puts "", "Speeds are billions of agent-steps a second, the best of #{RUNS}."
    end

    private

    def compare(name, backend, bundle)
      steps, params = WORKLOADS.fetch(name)
      settings = params.flat_map { |param, value| ["--set", "#{param}=#{value}"] }
      words = %W[--steps #{steps} --seed 1 --backend #{backend}]
      cpus = backend == "cuda" ? %w[--cpu none] : []
      output(*command("mascudac"), name, *settings, *cpus, "--emit", "bundle", "-o", bundle)
      Array.new(RUNS) do
        [result(output(*command("mascuda"), "run", name, *settings, *words)),
         result(output("#{ROOT}/build/mascuda-run", bundle, *words, unsetenv_others: true))]
      end.transpose
    end

    def command(name) = [RbConfig.ruby, "#{ROOT}/ruby-ext/exe/#{name}"]

    def output(*words, **options)
      Open3.capture2(*words, **options).then { |text, status| status.success? ? text : abort("#{words.first} failed") }
    end

    def result(summary) = [summary[/^speed +([\d,]+)/, 1].delete(",").to_f, summary[/^digest +(\h+)/, 1]]
  end
end

if $PROGRAM_NAME == __FILE__
  BundleSpeed.report(ARGV.fetch(0, "cuda"), ARGV.size > 1 ? ARGV.drop(1) : BundleSpeed::WORKLOADS.keys)
end
