package index

import "testing"

func TestNearDuplicate(t *testing.T) {
	same := [][2]string{
		{"Run the migrations before the tests.", "Before running tests, run migrations."},
		{"Set RATES_FILE when running the test script", "When you run the test script, always set RATES_FILE."},
		{"Regenerate the schema after editing a model file.", "After you edit model files, regenerate the schema first."},
		{"Use pnpm, not npm, to install dependencies.", "Install the dependencies with pnpm and not with npm."},
		{"test-shop How to run the tests of shop. Use before running tests.", "run-shop-tests How to test shop. Use when running the tests."},
		{"release-shop Cut and publish a release of shop.", "publish-shop-release How to publish a new release of shop."},
		{"提交之前先运行数据库迁移", "提交之前运行数据库迁移"},
	}
	different := [][2]string{
		{"Run the migrations before the tests.", "Run the linter before the tests."},
		{"Set RATES_FILE when running the test script", "Set DATABASE_URL when running the test script"},
		{"Regenerate the schema after editing a model file.", "Restart the server after editing a config file."},
		{"Use pnpm to install dependencies.", "Use pnpm to run the build."},
		{"test-shop How to test shop. Use before running tests.", "build-shop How to build shop. Use before building."},
		{"commit-in-shop How to commit in shop. Use before committing.", "release-shop How to release shop. Use before releasing."},
		{"提交之前先运行数据库迁移", "发布之后更新文档"},
		{"", ""},
	}
	for want, pairs := range map[bool][][2]string{true: same, false: different} {
		for _, pair := range pairs {
			got := Similarity(pair[0], pair[1])
			t.Logf("%t %.2f %q", want, got, pair)
			if (got >= NearDuplicate) != want || got < 0 || got > 1 {
				t.Errorf("%q are alike by %.2f; want near duplicates: %t", pair, got, want)
			}
		}
	}
}
