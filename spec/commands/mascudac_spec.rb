# frozen_string_literal: true

RSpec.describe "mascudac" do
  include_context "with a command line"

  let(:traffic) { File.read(File.join(root, "examples/traffic.rb")) }
  let(:ptx) { match(/^\.target sm_90/).and(match(/\.entry \w*drive/)) }

  it "answers --help and --version" do
    expect(mascudac("--help")).to succeed_with(start_with("Usage: mascudac MODEL"))
    expect(mascudac("--version")).to succeed_with("mascudac #{MasCUDA::VERSION}\n")
  end

  it "is a C program, which also runs without its shim" do
    program = File.join(root, "ruby-ext/lib/mascuda/mascudac")
    expect(File.binread(program, 4)).to eq "\x7FELF"
    expect(capture(program, "--version")).to succeed_with("mascudac #{MasCUDA::VERSION}\n")
  end

  it "writes what to_ptx gives, with no GPU" do
    path = write("model.rb", traffic)
    model = Module.new.tap { load(path, _1) }::Traffic
    expect(Array.new(3) { model.to_ptx }.uniq.size).to eq(1)
    expect(mascudac(*%w[model.rb --arch sm_80 --set count=7], env: { "CUDA_VISIBLE_DEVICES" => "" }))
      .to succeed_with(eq(model.to_ptx(arch: "sm_80", count: 7)).and(match(/^\.target sm_80/)))
  end

  {
    "ast" => /^; .*traffic\.rb:17\n\(block 17:/,
    "ir" => /^kernel rule_cars_drive/,
    "plan" => /^  launch rule_cars_drive$/,
    "llvm" => /^define .*@rule_cars_drive\(/,
    "ptx" => /\.entry rule_cars_drive\(/
  }.each do |stage, text|
    it("emits the #{stage} of a rule") { expect(mascudac("traffic", "--emit", stage)).to succeed_with(text) }
  end

  it "neither runs the file's own simulation nor mixes in what the file prints" do
    write("model.rb", "puts 'hello'\n#{traffic}Traffic.new(backend: :cuda).run(10**12)\n")
    result = mascudac("model.rb")
    expect(result).to have_attributes(status: 0, out: ptx, err: /hello/)
    expect(result.out).not_to include "hello"
  end

  describe "-o" do
    %w[- /dev/stdout].each do |name|
      it("takes #{name} for standard output") { expect(mascudac("traffic", "-o", name)).to succeed_with(ptx) }
    end

    it "replaces a file whole, through a link and with its mode" do
      File.chmod(0o640, write("real.ptx", "old"))
      File.symlink("real.ptx", File.join(folder, "link.ptx"))
      File.open(File.join(folder, "real.ptx")) do |earlier_reader|
        expect(mascudac(*%w[traffic -o link.ptx])).to succeed_with("")
        expect(earlier_reader.read).to eq "old"
      end
      expect(read("real.ptx")).to ptx
      expect(File.stat(File.join(folder, "real.ptx")).mode & 0o777).to eq 0o640
      expect(Dir.children(folder)).to contain_exactly("real.ptx", "link.ptx")
    end

    it "keeps the old file when the model is refused" do
      write("out.ptx", "old")
      write("model.rb", traffic.sub("@speed -= 1", '@speed = "slow"'))
      expect(mascudac(*%w[model.rb -o out.ptx])).to fail_with_status(1, /model\.rb:20:\d+: .*"slow"/m)
      expect(read("out.ptx")).to eq "old"
    end

    it "will not overwrite the model" do
      write("model.rb", traffic)
      expect(mascudac(*%w[model.rb -o ./model.rb])).to fail_with_status(2, /overwrite the model/)
      expect(read("model.rb")).to eq traffic
    end

    it "names a file that it cannot write" do
      expect(mascudac(*%w[traffic -o absent/out.ptx])).to fail_with_status(3, %r{cannot write absent/out\.ptx})
    end
  end

  {
    %w[] => /name a model/,
    %w[absent.rb] => /no file or example/,
    %w[traffic --arch hopper] => /--arch takes sm_70 or later/,
    %w[traffic --arch sm_60] => /--arch takes sm_70 or later/,
    %w[traffic --emit lvm] => /did you mean llvm\?/,
    %w[traffic --set vmx=1] => /did you mean vmax\?/,
    %w[traffic -o] => /missing argument: -o/,
    %w[traffic -r json] => /invalid option: -r/
  }.each do |words, message|
    it "refuses #{words.join(" ").inspect} as a usage error" do
      expect(mascudac(*words)).to fail_with_status(2, message)
    end
  end
end
