# frozen_string_literal: true

RSpec.describe "mascuda" do
  include_context "with a command line"

  [[], %w[run], %w[list], %w[doctor]].each do |words|
    it "answers #{[*words, "--help"].join(" ")} and --version" do
      expect(mascuda(*words, "--help")).to succeed_with(start_with("Usage: #{["mascuda", *words].join(" ")}"))
      expect(mascuda(*words, "--version")).to succeed_with("mascuda #{MasCUDA::VERSION}\n")
    end
  end

  it "names its commands when given none" do
    expect(mascuda).to fail_with_status(2, /run, view, sweep, tune, list, doctor/)
  end

  it "suggests a command for a misspelt one" do
    expect(mascuda("docter", "--steps", "1")).to fail_with_status(2, /did you mean doctor\?/)
  end

  it "lists every example with what it shows" do
    lines = mascuda("list").out.lines
    expect(lines.map { "#{_1[/\S+/]}.rb" }).to match_array(Dir.glob("*.rb", base: "#{root}/examples"))
    expect(lines).to include(/\Atraffic +Nagel and Schreckenberg/, /\Awolf_sheep +Wolf Sheep Predation/)
  end

  it "stays quiet when nobody reads its output" do
    reader, writer = IO.pipe
    reader.close
    system(*command("mascuda"), "list", out: writer, err: File.join(folder, "err"))
    expect([Process.last_status.exitstatus, read("err")]).to eq [141, ""]
  ensure
    writer.close
  end

  describe "doctor" do
    it "reports Ruby, LLVM and each device that works" do
      result = mascuda("doctor")
      expect(result).to succeed_with(match(/^Ruby +#{RUBY_VERSION}/o).and(match(/^LLVM +\d+\./)))
      expect(result.out).to match(/^CPU +\d+ threads: works$/).and match(/^Cache +off$/)
      expect(result.out).to match(/^GPU 0 .*sm_\d+.*: works$/) if BACKENDS.include?(:cuda)
    end

    it "names the cache's folder and its size, or says why it is not filled" do
      report = ->(cache) { mascuda("doctor", env: { "MASCUDA_CACHE_DIR" => cache, "CUDA_VISIBLE_DEVICES" => "" }) }
      expect(report.call(folder)).to succeed_with(/^Cache +#{folder}: 0\.\d of 256 MiB, 1 of 2000 entries$/)
      File.chmod(0o777, folder)
      expect(report.call(folder)).to succeed_with(/^Cache +#{folder} cannot be filled: another user/)
    end

    it "says why no GPU can be used" do
      expect(mascuda("doctor", env: { "CUDA_VISIBLE_DEVICES" => "" })).to succeed_with(/^GPU +none usable: \S/)
    end
  end
end
