"""What must hold with any PyTorch wheel. These need nothing else installed."""

import json

from support import GIB, MIB, DryRunCase

WEIGHTS = 4 * (2 * 1024 * 4096 + 4096 + 1024)


class Answers(DryRunCase):
    def test_rows_have_their_kind_and_the_users_line(self):
        ran = self.dry_run("python train.py 8")
        self.assert_fits_plainly(ran)
        kinds = [ran.bytes_of(category) for category in ("weights", "gradients", "optimizer")]
        self.assertEqual(kinds, [WEIGHTS, WEIGHTS, 2 * WEIGHTS])
        names = {row["name"] for row in ran.gpu["breakdown"]}
        self.assertLessEqual({"weights (train.py:6)", "activations (train.py:9)", "optimizer (train.py:11)"}, names)
        seen = [ran.result["dry_run"][field] for field in ("complete", "not_reached", "steps_run", "steps_skipped")]
        self.assertEqual(seen, [True, [], 3, 0])

    def test_looking_at_a_functions_frame_does_not_keep_its_tensors(self):
        ran = self.run_lines("""
            import gc
            gc.disable()
            model = torch.nn.Linear(64, 64).cuda()
            optimiser = torch.optim.SGD(model.parameters())

            def work():
                scratch = torch.ones(1 << 28, device="cuda")
                for batch in torch.utils.data.DataLoader(torch.ones(8, 64), 2):
                    model(batch.cuda()).sum().backward()
                    optimiser.step()
                torch.save(model.state_dict(), "model.pt")
                return scratch.sum().item()

            for name in ("work", "from_pretrained", "evaluate", "generate", "save_model"):
                work.__code__ = work.__code__.replace(co_name=name)
                work()
                assert torch.cuda.memory_allocated() < 1 << 30, name
            """)
        self.assertEqual(ran.status, 0, ran.err)

    def test_a_program_that_does_not_fit_is_told_what_the_whole_run_needs(self):
        ran = self.run_lines(
            """
            first = torch.ones(13 << 28, device="cuda")
            second = torch.ones(20 << 28, device="cuda")
            """,
            "--device rtx-3060",
        )
        self.assertEqual((ran.status, ran.result["verdict"]), (1, "does_not_fit"))
        self.assertEqual((ran.result["failure"]["file"], ran.result["failure"]["line"]), ("main.py", 2))
        self.assertTrue(33 * GIB < ran.gpu["required_bytes"] < 34 * GIB, ran.gpu["required_bytes"])

    def test_the_search_finds_the_edge_and_saved_runs_serve_the_other_commands(self):
        card = "--device h100-80gb:capacity=1GiB"
        best = self.dry_run("python train.py {batch}", f"{card} --maximize batch=4..32:4 --save best.csv").result
        self.assertEqual(best["limited_by"]["value"], best["value"] + 4)
        self.assertEqual(best["limited_by"]["failure"]["kind"], "out_of_memory")
        again = self.vramplan("predict", "best.csv", *card.split(), "--format", "json")
        self.assertEqual(again.gpu["required_bytes"], best["prediction"]["gpus"][0]["required_bytes"])
        self.doubt_about(self.vramplan("predict", "best.csv", "--device", "t4", "--format", "json"), "another card")

        for batch in (12, 20, 28, 128):
            self.dry_run(f"python train.py {batch}", f"--device h100-80gb --save {batch}.csv")
        learned = self.vramplan("learn", *(f"{n}.csv:batch={n}" for n in (12, 20, 28)), "-o", "model.yaml")
        self.assertEqual(learned.status, 0, learned.err)
        compared = self.vramplan("compare", "model.yaml", "128.csv:batch=128", "--tolerance", "5%")
        self.assertEqual(compared.status, 0, compared.out + compared.err)

    def test_a_stop_that_was_asked_for_passes_so_far(self):
        ran = self.dry_run("python train.py 1 1000000", "--device t4 --steps 2")
        self.assertEqual((ran.status, ran.result["verdict"], ran.result["dry_run"]["steps_run"]), (0, "tight", 2))
        self.assertFalse(ran.result["dry_run"]["complete"])

    def test_a_program_may_cope_with_a_refusal_and_adapt_to_its_card(self):
        ran = self.run_lines(
            """
            try:
                torch.empty(1 << 40, dtype=torch.uint8, device="cuda")
            except torch.OutOfMemoryError:
                total = torch.cuda.get_device_properties(0).total_memory
                half = torch.empty(total // 2, dtype=torch.uint8, device="cuda")
            """,
            "--device t4 --device a100-40gb",
        )
        self.assertEqual(ran.status, 0, ran.err)
        for result in json.loads(ran.out)["results"]:
            self.assertEqual(result["gpus"][0]["at_peak"]["requested_bytes"], result["gpus"][0]["capacity_bytes"] // 2)
            self.assertIn("was refused", result["warnings"][0])

    def test_a_cap_on_the_pool_is_a_limit_of_its_own(self):
        ran = self.run_lines("""
            torch.cuda.set_per_process_memory_fraction(0.1)
            torch.ones(4 << 30, device="cuda")
            """)
        self.assertEqual((ran.status, ran.result["failure"]["kind"]), (1, "pool_limit"))

    def test_other_failures_get_no_verdict(self):
        ran = self.run_lines("""
            torch.ones(3, device="cuda") + torch.ones(4, device="cuda")
            """)
        self.assertEqual((ran.status, ran.out), (2, ""))
        self.assertIn("not for lack of GPU memory: RuntimeError: The size of tensor a", ran.err)
        ran = self.run_lines("\nassert torch.cuda.is_available()\ntorch.ones(3).pin_memory().sum()")
        self.assertEqual(ran.status, 2)
        self.assertIn("never used the GPU", ran.err)

    def test_a_card_that_is_too_old_for_the_wheel_cannot_run_it(self):
        ran = self.dry_run("python train.py 1", "--device k80")
        self.assertEqual((ran.status, ran.result["verdict"]), (1, "does_not_fit"))
        self.assertIn("no kernels for compute capability 3.7", ran.result["failure"]["reason"])


class Values(DryRunCase):
    def test_whole_numbers_are_computed_in_every_thread_and_child(self):
        self.assert_fits_plainly(
            self.run_lines("""
            import concurrent.futures, multiprocessing

            def check(*_):
                ids = torch.arange(100_000, device="cuda")
                assert ids[ids % 7 == 0].numel() == 14_286 and (ids // 10).unique().numel() == 10_000
                assert torch.ones(5, device="cuda")[ids[:5] > 2].shape == (2,)
                assert ids[:4].repeat_interleave(ids[:4]).tolist() == [1, 2, 2, 3, 3, 3]
                assert ids.add_(1).cumsum(0)[-1].item() == 5_000_050_000
                assert torch.isfinite(torch.randn(1000, device="cuda")).all()
                return True

            if __name__ == "__main__":
                assert check() and concurrent.futures.ThreadPoolExecutor().submit(check).result()
                assert multiprocessing.get_context("spawn").Pool(1).apply(check)
            """)
        )

    def test_huge_tensors_cost_no_memory_and_a_decision_on_one_is_a_doubt(self):
        ran = self.run_lines("""
            import resource
            before = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
            pictures = torch.ones(20 << 30, dtype=torch.uint8, device="cuda")
            weights = [torch.ones(30 << 20, dtype=torch.uint8, device="cuda") for _ in range(200)]
            masks = [torch.ones(30 << 20, dtype=torch.bool, device="cuda") for _ in range(200)]
            assert resource.getrusage(resource.RUSAGE_SELF).ru_maxrss - before < 290_000  # KiB
            if pictures.max() > 0:
                pass
            """)
        doubt = self.doubt_about(ran, "were not computed")
        self.assertEqual((ran.result["verdict"], doubt["file"], doubt["line"]), ("tight", "main.py", 8))

    def test_a_size_that_floats_decide_is_at_its_largest(self):
        ran = self.run_lines("""
            scores = torch.randn(1 << 20, device="cuda")
            assert scores[scores > 3].numel() == scores[~(scores > 3)].numel() == (scores > 3).sum().item() == 1 << 20
            """)
        self.assertEqual(
            (ran.result["verdict"], self.doubt_about(ran, "at its largest")["direction"]), ("fits", "smaller")
        )

    def test_every_expert_is_chosen_and_some_get_nearly_all(self):
        ran = self.run_lines("""
            counts = torch.randn(1000, 8, device="cuda").topk(2).indices.flatten().bincount().tolist()
            assert len(counts) == 8 and min(counts) > 0 and max(counts) > 990 and sum(counts) == 2000
            """)
        self.assertEqual(ran.result["verdict"], "tight", ran.err)


class Libraries(DryRunCase):
    def test_a_call_with_no_rule_is_a_doubt_that_names_it(self):
        ran = self.run_lines("""
            torch.linalg.eigh(torch.randn(2048, 2048, dtype=torch.cfloat, device="cuda"))
            """)
        self.assertEqual(
            (ran.result["verdict"], self.doubt_about(ran, "cusolverDnXsyevd")["direction"]), ("tight", "larger")
        )
        self.assertGreater(ran.gpu["peak_high_bytes"] - ran.gpu["peak_bytes"], 256 * MIB)

    def test_each_way_of_allocating_is_replayed_as_it_ran(self):
        plain = self.dry_run("python train.py 8").gpu["peak_allocated_bytes"]
        for variable in (
            "PYTORCH_CUDA_ALLOC_CONF=expandable_segments:True",
            "PYTORCH_CUDA_ALLOC_CONF=backend:cudaMallocAsync",
            "PYTORCH_NO_CUDA_MEMORY_CACHING=1",
        ):
            with self.subTest(variable):
                ran = self.dry_run("python train.py 8", f"--device h100-80gb --env {variable}")
                self.assert_fits_plainly(ran)
                self.assertAlmostEqual(ran.gpu["peak_allocated_bytes"], plain, delta=16 * MIB)

    def test_one_process_may_use_several_gpus(self):
        ran = self.run_lines(
            """
            model = torch.nn.DataParallel(torch.nn.Linear(4096, 4096).cuda())
            model(torch.randn(64, 4096, device="cuda")).sum().backward()
            torch.cuda.synchronize()
            kept = torch.ones(1 << 30, device="cuda:1")
            """,
            "--device a100-40gb --gpus 2",
        )
        first, second = (gpu["peak_allocated_bytes"] for gpu in ran.result["gpus"])
        self.assertTrue(128 * MIB < first < GIB and 4 * GIB <= second < 5 * GIB, (first, second))

    def test_ddp_keeps_all_the_state_on_each_rank_and_fsdp_shares_it(self):
        state = 2 * 8 * 4096 * 4096 * 4
        for way, share in (("ddp", state), ("fsdp", state // 2)):
            with self.subTest(way):
                ran = self.dry_run(f"torchrun --nproc-per-node 2 ranks.py {way}", "--device a100-40gb --gpus 2")
                self.assert_fits_plainly(ran)
                self.assertEqual([gpu["processes"] for gpu in ran.result["gpus"]], [1, 1])
                self.assertTrue(share <= ran.bytes_of("optimizer") <= 1.5 * share, ran.bytes_of("optimizer"))
