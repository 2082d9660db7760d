# frozen_string_literal: true

RSpec.describe "The manual" do
  include_context "with a command line"

  checkout = File.expand_path("../..", __dir__)
  pages = Dir.glob(%w[README.md docs/*.md], base: checkout)
             .to_h { [_1, File.read(File.join(checkout, _1), encoding: "UTF-8")] }

  # A page's Ruby blocks make one program, and its `# =>` comments are the lines that it prints.
  pages.each do |page, text|
    program = text.scan(/^```ruby\n(.*?)^```/m).join
    next if program.empty?

    it "prints what #{page} says" do
      result = capture(RbConfig.ruby, "-I#{root}/ruby-ext/lib", write("page.rb", program),
                       env: { "MASCUDA_BACKEND" => nil })
      expect(result).to have_attributes(status: 0, err: "", out: program.scan(/# => (.*\n)/).join)
    end
  end

  it "links only to files and headings that exist" do
    links = pages.flat_map { |page, text| text.scan(/\]\(([^):#]*)(?:#([^)]+))?\)/).map { [page, *_1] } }
    expect(links).not_to be_empty
    links.each do |page, file, anchor|
      target = File.read(file.empty? ? "#{root}/#{page}" : "#{root}/#{File.dirname(page)}/#{file}", encoding: "UTF-8")
      anchors = target.scrub.scan(/^#+ (.*)/).map { |(heading)| heading.downcase.delete("^a-z0-9_ -").tr(" ", "-") }
      expect(anchors).to include(anchor) if anchor
    end
  end
end
